"""Reading a heightmap from a file, from a zip, or from the tiles of a set."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

from ..core.errors import KarstError
from ..core.heightmaps.footprint import Footprint
from ..core.heightmaps.heightmap import Heightmap, prepare
from ..core.heightmaps.mosaic import arrange_on_map, connected_tiles, join_tiles
from ..core.heightmaps.raster import MAX_SAMPLES, MAX_SIDE, Raster, ReadOptions
from ..core.heightmaps.sidecars import with_auxiliary_file
from ..core.heightmaps.tiled_build import build_position
from .archive import unpack_heightmaps
from .heightmap_formats import format_of


def read_heightmap(paths: Path | Sequence[Path], options: ReadOptions | None = None) -> Heightmap:
    """Return the ground in a file, or in several tiles joined. Its lengths are in metres.

    Raises KarstError with the file's name and the cause.
    """
    paths = [paths] if isinstance(paths, Path) else paths
    options = options or ReadOptions()
    with _naming(f"Cannot import {name_of(paths)}"), tempfile.TemporaryDirectory() as scratch:
        files = []
        for number, path in enumerate(dict.fromkeys(path.absolute() for path in paths)):
            is_zip = path.suffix.lower() == ".zip"
            files += unpack_heightmaps(path, Path(scratch, f"zip{number}")) if is_zip else [path]
        raster = _read_tiles(files, options) if len(files) > 1 else _read_file(files[0], options)
        return prepare(raster, options)


def name_of(paths: Sequence[Path]) -> str:
    """Return a short name for one file or for a set, for messages."""
    return paths[0].name + (f" and {len(paths) - 1:,} more" if len(paths) > 1 else "")


def other_tiles(path: Path) -> list[Path]:
    """Return the files in the same folder that form one piece of ground with `path`."""
    try:
        siblings = sorted(p for p in path.parent.iterdir() if p.suffix == path.suffix and p != path)
    except OSError:
        return []
    if build := build_position(path):
        return [p for p in siblings if (other := build_position(p)) and other[0] == build[0]]
    if not _locate([path], ReadOptions()):
        return []
    siblings.sort(key=lambda sibling: -SequenceMatcher(None, path.name, sibling.name).ratio())
    return connected_tiles(_locate([path, *siblings], ReadOptions()))[1:]


def _read_file(path: Path, options: ReadOptions) -> Raster:
    return with_auxiliary_file(path, format_of(path).read(path, options))


def _read_tiles(paths: list[Path], options: ReadOptions) -> Raster:
    if len(footprints := _locate(paths, options)) == len(paths):
        arrange_on_map(footprints)  # Tiles that cannot be joined are refused before any is decoded.
    tiles, samples = {}, 0
    for path in paths:
        with _naming(path.name):
            tiles[path] = _read_file(path, options)
        if (samples := samples + tiles[path].samples.size) > 1.25 * MAX_SAMPLES:  # with overlaps
            raise KarstError(f"together they are past the limit of {MAX_SIDE:,} × {MAX_SIDE:,}")
    proven = {name: value for tile in tiles.values() for name, value in tile.proven.items()}
    for path, tile in tiles.items():
        if tile.proven != proven:
            with _naming(path.name):
                tiles[path] = _read_file(path, replace(options, **proven))
    return join_tiles(tiles, options)


def _locate(paths: list[Path], options: ReadOptions) -> dict[Path, Footprint]:
    """Return the place of each file that has one and can be read."""
    footprints = {}
    for path in paths:
        with suppress(KarstError, OSError):
            if footprint := format_of(path).locate(path, options):
                footprints[path] = footprint
    return footprints


@contextmanager
def _naming(subject: str) -> Iterator[None]:
    """Turn a failure to read into a KarstError that starts with `subject`."""
    try:
        yield
    except KarstError as error:
        raise KarstError(f"{subject}: {error}") from None
    except OSError as error:
        raise KarstError(f"{subject}: {(error.strerror or str(error)).lower()}") from None
    except MemoryError:
        raise KarstError(f"{subject}: there is not enough memory for it") from None
