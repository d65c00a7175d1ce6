"""Finding all the air under a level that is connected to one point. Lengths are in voxels.

A base chunk with a shore, or with caves under the level, is flooded sample by sample, so that water
finds every opening and no other. A chunk of open water is flooded as a whole.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..box import Box
from ..errors import KarstError
from ..field.field import Field
from ..lattice import CELLS, UNIT, Rect, common, square
from ..voxel_ops.parts import connected_parts, meeting_numbers, numbered_parts
from .coarse_heights import CoarseHeights
from .shores import SIDES, Chunk, ChunkGrid, shore_heights

_FIRST_REACH = 2 * CELLS
_SEED_REACH = 3  # samples from the point, within which there must be water


class Cavern(NamedTuple):
    """A base chunk with caves. Its arrays are [z, y, x], and their last plane lies on the level."""

    box: Box
    values: Floats  # the field
    pools: Ints  # the number of the body of air that each sample is in, or 0 in rock


class Shore(NamedTuple):
    """A base chunk without caves that has a shore. Its arrays are [y, x]."""

    rect: Rect
    heights: Floats
    is_wet: Bools


@dataclass(frozen=True, eq=False)
class Flood:
    """The water of one lake, within a window of the world that holds it all."""

    level: float
    seed: tuple[float, float]
    xs: Ints  # the samples of a grid, which is coarser for a larger lake
    ys: Ints
    heights: Floats  # [y, x], without caves
    tiles: Bools  # [n, y, x]: where a chunk has water at the level. 0 has none, and 1 is full.
    tile_of: Ints  # for each chunk of the window
    shores: list[Shore]
    caverns: list[Cavern]
    is_flooded: Bools  # for each pool's number

    @property
    def window(self) -> Rect:
        return int(self.xs[0]), int(self.ys[0]), int(self.xs[-1]), int(self.ys[-1])

    @cached_property
    def is_wet(self) -> Bools:
        """Whether each [y, x] sample of the grid lies under this water, in the open."""
        return np.asarray(self.wet_at(self.xs, self.ys[:, None]) & (self.heights < self.level))

    def wet_sides(self) -> list[bool]:
        """Say whether the water reaches the window's west, south, east and north side."""
        x0, y0, x1, y1 = self.window
        xs, ys = np.arange(x0, x1 + 1), np.arange(y0, y1 + 1)
        lines = (xs[:1], ys), (xs, ys[:1]), (xs[-1:], ys), (xs, ys[-1:])
        return [
            bool(self.wet_at(*lines[n]).any())
            or any(
                box.rect[n] == self.window[n] and self.is_flooded[pools[edge]].any()
                for box, _, pools in self.caverns
            )
            for n, (_, _, edge) in enumerate(SIDES)
        ]

    def holds(self, points: Floats) -> Bools:
        """Say which of (n, 3) points lie under this water."""
        x0, y0, x1, y1 = self.window
        x, y, z = points.T
        samples = np.rint(points).astype(np.int64)
        is_wet = self.wet_at(samples[:, 0].clip(x0, x1), samples[:, 1].clip(y0, y1))
        is_wet &= (x0 <= x) & (x <= x1) & (y0 <= y) & (y <= y1)
        for box, _, own in self.caverns:
            inside = np.flatnonzero((x >= box.x0) & (x <= box.x1 - 1) & (y >= box.y0))
            inside = inside[y[inside] <= box.y1 - 1]
            i, j, k = (samples[inside] - box[:3]).T
            # The sample above stands in for one that is just in the bed.
            planes = (k.clip(0, len(own) - 1), (k + 1).clip(0, len(own) - 1))
            is_wet[inside] = self.is_flooded[np.maximum(*(own[plane, j, i] for plane in planes))]
        return np.asarray(is_wet & (z <= self.level))

    def wet_at(self, x: Ints, y: Ints) -> Bools:
        """Say which samples of the window have this water at its level. `x` and `y` broadcast."""
        grid = ChunkGrid(self.window)
        column, row = grid.along(0, x), grid.along(1, y)
        i, j = (
            at - np.maximum((chunk + low // CELLS) * CELLS, low)
            for at, chunk, low in ((x, column, self.window[0]), (y, row, self.window[1]))
        )
        return np.asarray(self.tiles[self.tile_of[row, column], j, i])


def flood(field: Field, point: Floats, coarse: CoarseHeights | None = None) -> Flood:
    """Flood to the height of a point, in a window that grows until it holds the water.

    `coarse` may have the field's heights from earlier floods. Raises KarstError if there is no
    room for water at the point.
    """
    world, (x, y, level) = field.lattice.rect, point.tolist()
    if not (world[0] <= x <= world[2] and world[1] <= y <= world[3]):
        raise KarstError("It lies outside the terrain")
    i, j = (round(v / CELLS) * CELLS for v in (x, y))
    wanted = i - _FIRST_REACH, j - _FIRST_REACH, i + _FIRST_REACH, j + _FIRST_REACH
    coarse = coarse or CoarseHeights(field)
    while True:
        found = _flood_within(coarse, common(wanted, world), (x, y), level)
        is_open = [
            is_wet and edge != rim
            for is_wet, edge, rim in zip(found.wet_sides(), found.window, world, strict=True)
        ]
        if not any(is_open):
            return found
        growth = max(wanted[2] - wanted[0], wanted[3] - wanted[1]) // CELLS * CELLS
        x0, y0, x1, y1 = np.add(wanted, np.multiply(is_open, (-1, -1, 1, 1)) * growth).tolist()
        wanted = x0, y0, x1, y1


def _flood_within(
    coarse: CoarseHeights, window: Rect, seed: tuple[float, float], level: float
) -> Flood:
    field, (xs, ys, heights), grid = coarse.field, coarse.over(window), ChunkGrid(window)
    wet, dry = (grid.with_any(marked, xs, ys) for marked in (heights < level, heights >= level))

    x, y = (round(v) for v in seed)
    near_seed = x - _SEED_REACH, y - _SEED_REACH, x + _SEED_REACH, y + _SEED_REACH
    needed, caverns, count = np.zeros(grid.shape, bool), dict[Chunk, Cavern](), 0
    needed[grid.over(near_seed)] = True
    for node in sorted(field.edits.bitmap):
        rect = common(square(node), window)
        if rect[0] < rect[2] and rect[1] < rect[3] and (made := _cavern(field, rect, level, count)):
            caverns[_chunk_at(grid, *rect[:2])], count = made, max(count, int(made.pools.max()))
            needed[grid.over(made.box.grown(1).rect)] = True
    shores = shore_heights(field, grid, level, wet, dry, needed, _chunk_at(grid, x, y))
    shores = {chunk: own for chunk, own in shores.items() if chunk not in caverns}

    is_open_water = wet & ~dry
    for chunk in (*shores, *caverns):
        is_open_water[chunk] = False
    open_pools = numbered_parts(is_open_water, count)
    tops, count = _shore_pools(shores, level, max(count, int(open_pools.max())))
    tops |= {chunk: cavern.pools[-1] for chunk, cavern in caverns.items()}
    body = connected_parts(count + 1, *_meetings(tops, caverns, open_pools))
    is_flooded = body == body[_nearest_pool(seed, near_seed, grid, tops)]

    tile_of = is_flooded[open_pools].astype(np.intp)
    tiles = np.zeros((len(tops) + 2, CELLS + 1, CELLS + 1), bool)
    tiles[1], wet_shores = True, []
    for index, (chunk, pools) in enumerate(tops.items(), 2):
        tile_of[chunk], is_wet = index, tiles[index, : len(pools), : pools.shape[1]]
        is_wet[:] = is_flooded[pools]
        if chunk in shores and is_wet.any():
            wet_shores.append(Shore(grid.rect_of(chunk), shores[chunk], is_wet))
    found = tiles, tile_of, wet_shores, [*caverns.values()], is_flooded
    return Flood(level, seed, xs, ys, heights, *found)


def _chunk_at(grid: ChunkGrid, x: int, y: int) -> Chunk:
    return int(grid.along(1, y)), int(grid.along(0, x))


def _cavern(field: Field, rect: Rect, level: float, numbered: int) -> Cavern | None:
    """Sample a base chunk up to the level, unless all its caves lie above that."""
    top = math.ceil(level)
    lowest = min((first for first, _ in field.edited_spans(rect)), default=top + 1)
    if lowest > top:
        return None
    heights = field.height_grid(rect)
    box = Box.over(rect, min(lowest, int(heights.min() // UNIT), top) - 1, top + 1)
    values = field.samples(box, heights)
    values[-1] += (values[-2] - values[-1]) * np.float32(top - level)
    return Cavern(box, values, numbered_parts(values > 0, numbered))


def _shore_pools(
    shores: dict[Chunk, Floats], level: float, numbered: int
) -> tuple[dict[Chunk, Ints], int]:
    """Number the pools of each chunk above `numbered`, and return them with the last number."""
    # All are numbered in one array, with a dry row between one chunk and the next.
    is_under = np.zeros((len(shores), CELLS + 2, CELLS + 1), bool)
    places = [np.s_[n, : len(own), : own.shape[1]] for n, own in enumerate(shores.values())]
    for place, own in zip(places, shores.values(), strict=True):
        is_under[place] = own < level
    pools = numbered_parts(is_under.reshape(-1, CELLS + 1), numbered).reshape(is_under.shape)
    found = {chunk: pools[place] for chunk, place in zip(shores, places, strict=True)}
    return found, int(pools.max(initial=numbered))


def _meetings(tops: dict[Chunk, Ints], caverns: dict[Chunk, Cavern], open_pools: Ints) -> Ints:
    """Return the (2, n) pairs of pools that touch across a border between chunks.

    `tops` has the [y, x] pools at the level, and `open_pools` the one of each chunk of open water.
    """
    pairs: list[Ints] = [np.zeros((2, 0), np.int32)]
    around = np.pad(open_pools, 1)
    for (row, column), pools in tops.items():
        for n, (north, east, edge) in enumerate(SIDES):
            other, own = (row + north, column + east), pools[edge]
            if number := around[other[0] + 1, other[1] + 1]:
                pairs.append(meeting_numbers(own, np.full_like(own, number)))
            elif other not in tops or other < (row, column):
                continue
            elif (one := caverns.get((row, column))) and (two := caverns.get(other)):
                shared = one.box.overlap(two.box)
                assert shared
                faces = (cavern.pools[shared.within(cavern.box)] for cavern in (one, two))
                pairs.append(meeting_numbers(*faces))
            else:
                pairs.append(meeting_numbers(own, tops[other][SIDES[n - 2][2]]))
    return np.concatenate(pairs, axis=1)


def _nearest_pool(
    seed: tuple[float, float], near: Rect, grid: ChunkGrid, tops: dict[Chunk, Ints]
) -> int:
    """Return the pool of the wet sample within `near` that is nearest to the seed."""
    x0, y0, x1, y1 = common(near, grid.window)
    found = []
    for x, y in product(range(x0, x1 + 1), range(y0, y1 + 1)):
        west, south, _, _ = grid.rect_of(chunk := _chunk_at(grid, x, y))
        if pool := int(tops[chunk][y - south, x - west]):
            found.append((math.dist((x, y), seed), pool))
    if not found:
        raise KarstError("The ground there lies above the water's level: raise the level")
    return min(found)[1]
