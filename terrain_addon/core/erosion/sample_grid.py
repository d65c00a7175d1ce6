"""The grids that erosion works on, and the filters that it applies to them.

A map is a float32 array of (rows, columns), south row first.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..sources.noise import gradient_noise, hash_integers, in_blocks

PointFunction = Callable[[Floats, Floats], Floats]
"""Takes 1-D float32 x and y in metres, and gives a value for each point."""

Bounds = tuple[float, float, float, float]
"""West, south, east and north, in metres."""

Window = tuple[slice, slice]
TILE = 288  # samples a side whose temporaries still fit the processor's cache
_ALIGN = 16  # tiles and halos are multiples of this, so that they agree on any thinned grid


@dataclass(frozen=True)
class SampleGrid:
    """Samples `cell` metres apart, of which the first is at (`west`, `south`)."""

    west: float
    south: float
    cell: float
    rows: int
    columns: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    def part(self, window: Window) -> "SampleGrid":
        rows, columns = range(self.rows)[window[0]], range(self.columns)[window[1]]
        west, south = self.west + columns.start * self.cell, self.south + rows.start * self.cell
        return SampleGrid(west, south, self.cell, len(rows), len(columns))

    def thinned(self, stride: int) -> "SampleGrid":
        """The grid with cells `stride` times as wide that covers this one."""
        rows, columns = (-(-(count - 1) // stride) + 1 for count in self.shape)
        return SampleGrid(self.west, self.south, self.cell * stride, rows, columns)

    def points(self) -> tuple[Floats, Floats]:
        """The x and y of every sample, flattened."""
        x = (self.west + np.arange(self.columns) * self.cell).astype(np.float32)
        y = (self.south + np.arange(self.rows) * self.cell).astype(np.float32)
        return np.tile(x, self.rows), np.repeat(y, self.columns)

    def sample(self, function: PointFunction) -> Floats:
        return np.array(function(*self.points()), np.float32).reshape(self.shape)

    def noise(self, width: float, seed: int) -> Floats:
        """A map of smooth noise within (-1, 1), with features `width` metres wide."""
        # Wide noise loses nothing on a coarser grid.
        stride = next((s for s in (_ALIGN, 8, 4, 2) if width > 4 * s * self.cell), 1)
        coarse = self.thinned(stride)
        x, y = coarse.points()
        # Turning the noise keeps its own lattice from lining up with the grid.
        x, y = (x * 0.86 + y * 0.51) / width, (y * 0.86 - x * 0.51) / width
        noise = in_blocks(lambda u, v: gradient_noise(u, v, seed), x, y).reshape(coarse.shape)
        while stride > 1:
            stride //= 2
            noise = doubled(noise, self.thinned(stride).shape)
            if stride > 1:
                noise = smoothed(noise)
        return noise

    def tiles(self, halo: int = 0) -> Iterator[tuple[Window, Window, Window]]:
        """Each tile's window, that window widened by `halo`, and the tile's place in the latter."""

        def spans(count: int) -> Iterator[tuple[slice, slice, slice]]:
            size = math.ceil(count / math.ceil(count / TILE) / _ALIGN) * _ALIGN
            for start in range(0, count, size):
                first, stop = max(start - halo, 0), min(start + size, count)
                yield (
                    slice(start, stop),
                    slice(first, stop + halo),
                    slice(start - first, stop - first),
                )

        for rows in spans(self.rows):
            for columns in spans(self.columns):
                yield (rows[0], columns[0]), (rows[1], columns[1]), (rows[2], columns[2])


def random_map(shape: tuple[int, ...], seed: int, first: tuple[int, int] = (0, 0)) -> Floats:
    """Values in [0, 1) that depend on a sample's row and column alone, counted from `first`."""
    row, column = ((np.arange(shape[k]) + first[k]).astype(np.uint32) for k in (0, 1))
    bits = hash_integers(row[:, None] * np.uint32(65537) + column, seed) >> np.uint32(8)
    return bits.view(np.int32).astype(np.float32) / np.float32(1 << 24)


def smoothed(values: Floats, passes: int = 1) -> Floats:
    """Blur by weights of 1, 2, 1 each way. The rim is blurred along itself, so ramps stay."""
    for _ in range(passes):
        across = values * 4
        pairs = values[:, 1:] + values[:, :-1]
        np.add(pairs[:, 1:], pairs[:, :-1], out=across[:, 1:-1])
        values = across * 4
        pairs = across[1:] + across[:-1]
        np.add(pairs[1:], pairs[:-1], out=values[1:-1])
        values *= 1 / 16
    return values


def blurred(values: Floats, radius: float) -> Floats:
    """Nearly a Gaussian blur of `radius` cells. A wide one is done on a coarser grid."""
    if radius < 2.5 or min(values.shape) < 5:
        return smoothed(values, min(max(round(2 * radius * radius), 1), 12))
    rows, columns = values.shape
    odd = np.pad(values, ((0, 1 - rows % 2), (0, 1 - columns % 2)), "edge")
    coarse = blurred(smoothed(odd)[::2, ::2], (radius * radius - 1.5) ** 0.5 / 2)
    return smoothed(doubled(coarse, values.shape))


def doubled(values: Floats, shape: tuple[int, ...]) -> Floats:
    """Linear interpolation to cells half as wide, cut to `shape`."""
    fine = np.empty((2 * values.shape[0] - 1, 2 * values.shape[1] - 1), np.float32)
    fine[::2, ::2] = values
    fine[::2, 1::2] = (values[:, 1:] + values[:, :-1]) * 0.5
    np.add(fine[:-2:2], fine[2::2], out=fine[1::2])
    fine[1::2] *= 0.5
    return np.ascontiguousarray(fine[: shape[0], : shape[1]])


def interpolated(values: Floats, column: Floats, row: Floats) -> Floats:
    """Linear interpolation at fractional columns and rows, which are held to the map."""
    rows, columns = values.shape
    column, row = np.clip(column, 0, columns - 1), np.clip(row, 0, rows - 1)
    west, south = np.minimum(np.floor(column), columns - 2), np.minimum(np.floor(row), rows - 2)
    index = south.astype(np.intp) * columns + west.astype(np.intp)
    u, v, flat = column - west, row - south, values.ravel()
    a, b, c, d = (
        flat[step:].take(index).astype(np.float32) for step in (0, 1, columns, columns + 1)
    )
    near, far = a + (b - a) * u, c + (d - c) * u
    blended: Floats = near + (far - near) * v
    return blended


def bent(
    coarse: Floats, grid: SampleGrid, first: tuple[int, int], seed: int, push: float
) -> Floats:
    """A map on `grid`, from one of twice the cell, pushed about by up to `push` of its cells.

    `first` is the row and column at which `grid` starts in the whole fine map. Pushing at every
    doubling bends the rivers and ridges at every scale, so that none keeps to the grid.
    """
    row, column = np.indices(grid.shape, np.float32)
    east, north = (grid.noise(8.5 * grid.cell, seed + axis) * push for axis in (0, 1))
    return interpolated(coarse, (column + first[1]) / 2 + east, (row + first[0]) / 2 + north)


def steepness(heights: Floats, cell: float) -> Floats:
    """The tangent of the slope at each sample."""
    north, east = np.gradient(heights, cell)
    slope: Floats = np.sqrt(north * north + east * east)
    return slope


def resampled(values: Floats, source: SampleGrid, target: SampleGrid) -> Floats:
    """A map of `source`, interpolated linearly at the samples of `target`."""
    offsets = target.south - source.south, target.west - source.west
    ends = []
    for offset, count, size in zip(offsets, target.shape, source.shape, strict=True):
        place = np.clip((offset + np.arange(count) * target.cell) / source.cell, 0, size - 1)
        before = np.minimum(place.astype(np.intp), size - 2)
        ends.append((before, (place - before).astype(np.float32)))
    (row, v), (column, u) = ends
    band = values[row[0] : row[-1] + 2]
    band = band[:, column] * (1 - u) + band[:, column + 1] * u
    row, v = row - row[0], v[:, None]
    return np.ascontiguousarray(band[row] * (1 - v) + band[row + 1] * v)
