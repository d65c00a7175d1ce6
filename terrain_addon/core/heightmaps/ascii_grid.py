"""ESRI ASCII grids (.asc): lines of `key value`, then the elevations, north row first."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import numpy as np

from ..arrays import Floats
from ..errors import KarstError
from .raster import Raster, ReadOptions, check_dimensions
from .scale import from_projection_file

_BLOCK = 1 << 20  # characters parsed at a time
_KEYS = {"ncols", "nrows", "cellsize", "dx", "dy", "nodata_value", "nodata"} | {
    axis + place for axis in "xy" for place in ("llcorner", "llcenter")
}


def read_ascii_grid(path: Path, options: ReadOptions) -> Raster:
    with path.open(encoding="utf-8-sig", errors="replace") as text:
        header, first_values = _read_header(text)
        columns, rows = _count(header, "ncols"), _count(header, "nrows")
        check_dimensions(columns, rows)
        if path.stat().st_size < 2 * columns * rows:
            raise KarstError(f"it is cut short: too small for its {columns:,} × {rows:,} values")
        is_whole_row = first_values.endswith("\n") and columns % rows  # and no wrapped one
        if is_whole_row and len(first_values.split()) == rows:
            raise KarstError(f"its first row has {rows:,} values: ncols and nrows seem swapped")
        samples = _read_values(_blocks(first_values, text), rows, columns)
    across, along = (header.get(key, header.get("cellsize", math.nan)) for key in ("dx", "dy"))
    if not (0 < across < math.inf and 0 < along < math.inf):
        raise KarstError("its header needs a cellsize above zero")
    west, south = (header.get(f"{a}llcorner", header.get(f"{a}llcenter", 0.0)) for a in "xy")
    centre = west + across * columns / 2, south + along * rows / 2
    pixel, unit = from_projection_file(path, (across, along), centre, west == south == 0)
    nodata = header.get("nodata_value", header.get("nodata"))
    return Raster(samples, pixel=pixel, nodata=nodata, unit=unit)


def _read_header(text: TextIO) -> tuple[dict[str, float], str]:
    """The header's values by lower-case key, and the first line after it."""
    header: dict[str, float] = {}
    while line := text.readline(_BLOCK):
        if "\0" in line:
            raise KarstError("it is not plain text. If it is UTF-16, save it as UTF-8")
        words = line.lower().split()
        if not words:
            continue
        if words[0] not in _KEYS:
            break
        value = _number(words[1]) if len(words) == 2 else None
        if value is None or words[0] in header:
            raise KarstError(f"its header needs one number for {words[0]}: {line.strip()[:60]!r}")
        header[words[0]] = value
    if line and _number(line.split()[0]) is None:
        raise KarstError(f"{line.strip()[:40]!r} is no header line or row of an ESRI ASCII grid")
    return header, line


def _count(header: dict[str, float], key: str) -> int:
    if not header.get(key, math.nan).is_integer():
        raise KarstError(f"its header needs a whole number for {key}")
    return int(header[key])


def _number(word: str) -> float | None:
    try:
        return float(word.replace(",", "."))
    except ValueError:
        return None


def _blocks(start: str, text: TextIO) -> Iterator[list[str]]:
    """The remaining words, a block at a time. GIS tools write a decimal comma in some locales."""
    while more := text.read(_BLOCK):
        *words, start = (start + more + "|").replace(",", ".").split()
        start = start[:-1]  # the word that the block's end may have cut
        if len(start) > _BLOCK:
            break
        yield words
    yield start.replace(",", ".").split()


def _read_values(blocks: Iterator[list[str]], rows: int, columns: int) -> Floats:
    values, count = np.empty(rows * columns, np.float32), 0
    for words in blocks:
        try:
            block = np.fromiter(map(float, words), np.float64, len(words))
        except ValueError:
            place = next(place for place, word in enumerate(words) if _number(word) is None)
            row = (count + place) // columns + 1
            raise KarstError(f"{words[place][:40]!r} in row {row} is not a number") from None
        if count + len(block) > len(values):
            raise KarstError(f"it has more values than ncols × nrows, {columns:,} × {rows:,}")
        with np.errstate(over="ignore"):  # a huge no-data value becomes infinite, so void
            values[count : count + len(block)] = block
        count += len(block)
    if count < len(values):
        raise KarstError(f"it is cut short: {count:,} of {len(values):,} values (ncols × nrows)")
    return values.reshape(rows, columns)
