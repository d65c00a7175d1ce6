"""The heightmap formats. A new one is a reader and a row in the table."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..core.errors import KarstError
from ..core.heightmaps.ascii_grid import locate_ascii_grid, read_ascii_grid
from ..core.heightmaps.binary_grid import locate_binary_grid, read_binary_grid
from ..core.heightmaps.footprint import Footprint
from ..core.heightmaps.raster import Raster, ReadOptions
from ..core.heightmaps.raw import read_raw
from ..core.heightmaps.srtm import locate_srtm, read_srtm
from ..core.heightmaps.terragen import read_terragen
from ..core.heightmaps.xyz import locate_xyz, read_xyz
from .images import locate_image, read_exr, read_image
from .tiff import locate_tiff, read_tiff


class HeightmapFormat(NamedTuple):
    suffixes: tuple[str, ...]
    signature: bytes  # a pattern for the first bytes, or empty if only the suffix tells the format
    settings: tuple[str, ...]  # the read options that only some formats have
    read: Callable[[Path, ReadOptions], Raster]
    # This finds a file's place on the map without decoding its samples.
    locate: Callable[[Path, ReadOptions], Footprint | None] = lambda path, options: None


PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")
_PICTURE = rb"\x89PNG\r\n\x1a\n|\xff\xd8\xff|RIFF....WEBP"
_TIFF = rb"II[*+]\0|MM\0[*+]"
_ESRI_HEADER = rb"(?im)(.*^|\xef\xbb\xbf)\W*(ncols|nrows)\b"
_COLOUR, _RAW = ("encoding", "channel"), ("raw_width", "raw_type", "byte_order")

_ASCII_GRID = HeightmapFormat((".asc",), b"", (), read_ascii_grid, locate_ascii_grid)
_XYZ = HeightmapFormat((".xyz", ".txt", ".csv"), b"", (), read_xyz, locate_xyz)
_FORMATS = (
    HeightmapFormat(PICTURE_SUFFIXES, _PICTURE, _COLOUR, read_image, locate_image),
    HeightmapFormat((".tif", ".tiff"), _TIFF, (*_COLOUR, "map_unit"), read_tiff, locate_tiff),
    HeightmapFormat((".exr",), rb"v/1\x01", _COLOUR, read_exr),
    HeightmapFormat((".ter",), rb"TERRAGENTERRAIN ", (), read_terragen),
    HeightmapFormat((".raw", ".r16", ".r8", ".r32"), b"", _RAW, read_raw),
    HeightmapFormat((".hgt",), b"", (), read_srtm, locate_srtm),
    HeightmapFormat((".flt", ".bil"), b"", (), read_binary_grid, locate_binary_grid),
    _ASCII_GRID,
    _XYZ,
)
SUFFIXES = {suffix: entry for entry in _FORMATS for suffix in entry.suffixes}

_GDAL_SUFFIXES = (
    "adf bag bip bsq bt dem dt0 dt1 dt2 ecw gpkg grd gsb h5 hdf hf2 img jp2 nc rst sdat vrt"
)


def format_of(path: Path) -> HeightmapFormat:
    """Tell a file's format, by its first bytes where they can, since downloads are misnamed."""
    with path.open("rb") as file:
        start = file.read(1024)
    if not start:
        raise KarstError("it is empty")
    by_suffix = SUFFIXES.get(path.suffix.lower())
    if by_suffix in (_XYZ, None) and re.match(_ESRI_HEADER, start, re.DOTALL):
        return _ASCII_GRID
    if by_suffix and not by_suffix.signature:
        return by_suffix
    for entry in _FORMATS:
        if entry.signature and re.match(entry.signature, start, re.DOTALL):
            return entry
    if by_suffix:
        raise KarstError(f"it is damaged, or not really a {path.suffix[1:].upper()} file")
    advice = conversion_advice(path) or f"Use {', '.join(SUFFIXES)}, or a .zip of those"
    raise KarstError(f"its format is not supported. {advice}")


def holds_text_grid(path: Path) -> bool:
    """Return whether a .txt or .csv file holds heights, and is not just a read-me."""
    try:
        return bool(format_of(path).locate(path, ReadOptions()))
    except KarstError:
        return False


def conversion_advice(path: Path) -> str:
    """Return how to turn a file of a known but unsupported format into one that Karst reads."""
    suffix = path.suffix.lower()
    if suffix[1:] in _GDAL_SUFFIXES.split():
        return f"Convert it with GDAL: gdal_translate in{suffix} out.tif"
    if suffix in (".las", ".laz"):
        grid = "--writers.gdal.resolution=1 --writers.gdal.output_type=min"
        return f"Convert it with PDAL: pdal translate in{suffix} out.tif {grid}"
    if suffix in (".zip", ".gz", ".tgz", ".tar", ".7z", ".rar"):
        return "Import the heightmap that is inside the archive"
    return ""
