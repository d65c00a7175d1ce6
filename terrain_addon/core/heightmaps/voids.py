"""Finding the samples that a survey missed, and stretching ground across them."""

from dataclasses import replace

import numpy as np

from ..arrays import Bools, Floats
from ..erosion.sample_grid import doubled
from .pyramid import halved
from .raster import Raster, ReadOptions

_CUSTOMARY = (-9999, -32767, -32768, -99999, -999999, -(2**31), -(2**31) + 1, 32767, 65535)
_ABSURD = 1e9  # no-data values near the largest float come in many spellings
_SEA_CLIFF = 50.0  # metres. A real coast is lower than this somewhere.
_BANK = 5.0  # metres. A lower step around the zeros is not worth a warning.
_BAND = 6  # samples from known ground within which a fill is relaxed, at each resolution
_STRIP = 1 << 18  # samples relaxed at a time, which bounds the memory


def find_voids(raster: Raster, options: ReadOptions) -> tuple[Bools, Raster]:
    """Return which samples are missing, and the raster with a note of anything that was guessed.

    A survey that was clipped to an outline often has undeclared zeros around it. They differ from
    a sea in that the land never comes down to meet them.
    """
    void = _marked_voids(raster)
    if options.zeros == "VOID":
        return void | (raster.samples == 0), raster
    if options.zeros == "GROUND" or raster.white or raster.offset or not raster.pixel:
        return void, raster
    drop = _drop_to_zeros(raster, void)
    if drop >= _SEA_CLIFF:
        notes = (*raster.notes, "zeros around the ground taken as voids")
        return void | (raster.samples == 0), replace(raster, notes=notes)
    if drop >= _BANK:
        warning = "Its ground ends in a cliff above zeros, which were kept as a sea. If they stand "
        warning += "for no data, set Zeros to Voids"
        raster = replace(raster, warnings=(*raster.warnings, warning))
    return void, raster


def _drop_to_zeros(raster: Raster, void: Bools) -> float:
    """Return the metres that the land drops, nearly everywhere, to zeros that reach the rim.

    The result is 0 if the land's own slope explains the drop, as it does on a coarse grid.
    """
    samples = raster.samples
    if samples[[0, -1]].all() and samples[:, [0, -1]].all():
        return 0.0
    zero = samples == 0
    land = ~(zero | void)
    shore, inland = [], []
    for turn in range(4):
        heights, is_zero, is_land = (np.rot90(grid, turn) for grid in (samples, zero, land))
        at = is_zero[:-2] & is_land[1:-1] & is_land[2:]
        shore.append(heights[1:-1][at].astype(float))
        inland.append(heights[2:][at].astype(float))
    edge, behind = np.concatenate(shore), np.concatenate(inland)
    if len(edge) < 8:
        return 0.0
    drop = float(np.quantile(np.abs(edge), 0.02))
    return drop * raster.scale * raster.unit if drop > 3 * np.abs(behind - edge).mean() else 0.0


def _marked_voids(raster: Raster) -> Bools:
    """Mark declared no-data, NaN, infinities, and customary values that nobody declared."""
    samples = raster.samples
    void = np.zeros(samples.shape, bool) if raster.masked is None else raster.masked.copy()
    with np.errstate(invalid="ignore", over="ignore"):
        if samples.dtype.kind == "f":
            void |= ~(np.abs(samples) < np.float32(_ABSURD))
        if raster.nodata is not None:
            is_float = samples.dtype.kind == "f"
            void |= samples == (samples.dtype.type(raster.nodata) if is_float else raster.nodata)
    if raster.white is None or samples.dtype.kind == "f":
        known = samples[~void]
        for extreme in (known.min(), known.max()) if known.size else ():
            if float(extreme) in _CUSTOMARY and (rest := known[known != extreme]).size:
                low, high = float(rest.min()), float(rest.max())
                if max(low - extreme, extreme - high) > (high - low) / 2:
                    void |= samples == extreme
    return void


def filled(heights: Floats, void: Bools, sweeps: int = 40) -> Floats:
    """Return float32 `heights` with a taut membrane over the voids. One sample must be known.

    Each filled sample is a mean of known ones, so there can be no pit or spike. The membrane is
    found at half the resolution first, which leaves only the edges of a void to relax.
    """
    if not void.any():
        return heights
    heights = np.ascontiguousarray(np.where(void, np.float32(0), heights))
    if max(void.shape) <= 2:
        return np.where(void, heights[~void].mean(), heights)
    weight = _halved_with_rim((~void).astype(np.float32))
    coarse = _halved_with_rim(heights) / np.maximum(weight, np.float32(1e-6))
    # A coarse sample that only grazes known ground would carry its height too far into the void.
    coarse = filled(coarse, weight < min(0.24, weight.max()), min(2 * sweeps, 80))
    np.copyto(heights, doubled(coarse, void.shape), where=void)
    free = void if void.size < _STRIP else void & dilated(~void)
    rows = max(_STRIP // void.shape[1], 8 * _BAND)
    for start in range(0, len(void), rows):
        first = max(start - _BAND, 0)  # strips overlap, or their edges would show
        _relax(heights, free[first : start + rows + _BAND], first, sweeps)
    return heights


def _halved_with_rim(grid: Floats) -> Floats:
    """Halve a grid with its rim blurred too, so that every sample counts towards a coarse one."""
    rows, columns = grid.shape
    return halved(np.pad(grid, ((2, 3 - rows % 2), (2, 3 - columns % 2))))[1:-1, 1:-1]


def dilated(mask: Bools) -> Bools:
    """Grow `mask` in place by a few samples, and return it."""
    for _ in range(_BAND):
        for view in (mask, mask.T):
            view[1:] |= view[:-1]
            view[:-1] |= view[1:]
    return mask


def _relax(heights: Floats, free: Bools, first_row: int, sweeps: int) -> None:
    """Move the free samples to the mean of their neighbours, as the two colours of a chessboard."""
    rows, columns = heights.shape
    flat, colours = heights.reshape(-1), []
    row, column = np.nonzero(free)
    row += first_row
    for colour in (0, 1):
        chosen = (row + column) % 2 == colour
        r, c = row[chosen], column[chosen]
        at = r * columns + c
        around = (
            at - (c > 0),
            at + (c < columns - 1),
            at - columns * (r > 0),
            at + columns * (r < rows - 1),
        )
        colours.append((at, around))
    for _ in range(sweeps):
        for at, (west, east, north, south) in colours:
            flat[at] = (flat[west] + flat[east] + flat[north] + flat[south]) * 0.25
