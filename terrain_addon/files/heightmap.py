"""Reading a heightmap in any supported format. A format is one reader and one line in a table."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from ..core.errors import KarstError
from ..core.heightmaps import scale
from ..core.heightmaps.ascii_grid import read_ascii_grid
from ..core.heightmaps.geotiff import with_elevations
from ..core.heightmaps.headers import check_exr, check_png
from ..core.heightmaps.heightmap import Heightmap, prepare
from ..core.heightmaps.levels import from_channels
from ..core.heightmaps.raster import Raster, ReadOptions
from ..core.heightmaps.raw import read_raw
from ..core.heightmaps.srtm import read_srtm
from .pixels import read_channels
from .tiff import read_tiff

Reader = Callable[[Path, ReadOptions], Raster]


def _read_png(path: Path, options: ReadOptions) -> Raster:
    bits, is_grey = check_png(path)
    channels = read_channels(path, np.dtype("u2" if bits == 16 else "u1"), 1 if is_grey else 4)
    raster = from_channels(channels, options.encoding)
    rows, columns = raster.samples.shape
    if raster.white is None and rows == columns:
        return replace(raster, pixel=scale.from_tile_name(path, columns))
    return raster


def _read_exr(path: Path, options: ReadOptions) -> Raster:
    names = check_exr(path)
    # Blender 4.5 returns whatever was in memory for channels with other names.
    if bpy.app.version < (5, 2) and not {name.rpartition(".")[2] for name in names} & set("RGBY"):
        raise KarstError(
            f"this Blender cannot read its channel {', '.join(names[:3])}. Save it as grey or RGB"
        )
    return from_channels(read_channels(path, np.dtype("f4")), options.encoding)


# Images are told by their first bytes, since downloads are often misnamed.
_IMAGES: dict[Reader, tuple[tuple[str, ...], tuple[bytes, ...]]] = {
    _read_png: ((".png",), (b"\x89PNG\r\n\x1a\n",)),
    read_tiff: ((".tif", ".tiff"), (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")),
    _read_exr: ((".exr",), (b"v/1\x01",)),
}
RAW_SUFFIXES = (".raw", ".r16", ".r8", ".r32")
_GRIDS: dict[str, Reader] = dict.fromkeys(RAW_SUFFIXES, read_raw)
_GRIDS |= {".hgt": read_srtm, ".asc": read_ascii_grid}
SUFFIXES = (*(suffix for suffixes, _ in _IMAGES.values() for suffix in suffixes), *_GRIDS)


def read_heightmap(path: Path, options: ReadOptions) -> Heightmap:
    """The ground in a file. Raises KarstError with the file's name and the cause."""
    try:
        return prepare(_read_raster(path, options), options)
    except KarstError as error:
        cause = str(error)
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
    except MemoryError:
        cause = "there is not enough memory for it"
    raise KarstError(f"Cannot import {path.name}: {cause}")


def _read_raster(path: Path, options: ReadOptions) -> Raster:
    with path.open("rb") as file:
        start = file.read(8)
    if not start:
        raise KarstError("it is empty")
    suffix = path.suffix.lower()
    if suffix in _GRIDS:
        return _GRIDS[suffix](path, options)
    for reader, (_, signatures) in _IMAGES.items():
        if start.startswith(signatures):
            return _with_world_file(path, reader(path, options))
    if suffix in SUFFIXES:
        raise KarstError(f"it is damaged, or not really a {suffix[1:].upper()} image")
    raise KarstError(f"its format is not supported. Use {', '.join(SUFFIXES)}")


def _with_world_file(path: Path, raster: Raster) -> Raster:
    if raster.pixel or not (found := scale.from_world_file(path, *raster.samples.shape)):
        return raster
    pixel, unit = found
    if path.suffix.lower() != ".png":  # A PNG's levels are stretched from black to white.
        raster = with_elevations(raster, unit)
    return replace(raster, pixel=pixel)
