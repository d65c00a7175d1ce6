"""A survey joins the patches of an area into one graph of stances, and one set of floors."""

from collections.abc import Generator, Iterator, Set
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ..arrays import Array, Bools, Floats, Ints
from ..errors import KarstError
from ..field.field import Field
from ..lattice import CELLS, FACE_STEPS, Node, Rect, ancestor, nodes_touching
from .floors import Floors, JudgedFloors, column_key, judge_floors
from .moves import CLOSE_CALL, NOWHERE, SLIDE, Patch, PatchArea, density_for, patch_of
from .player import Player
from .spans import ChunkMeshes

BLOCK_LOD = 2  # The area is made of nodes of this LOD, and open ground is judged one at a time.
BLOCK = CELLS << BLOCK_LOD
MOST_COLUMNS = 40_000_000  # which take about 3 GB
_MESHED_TOGETHER = 32  # areas
TWIN = SLIDE + 1  # the move to the same stance in the next patch
_FLOOR_TYPES = np.int64, np.float32, np.float32, np.uint8, np.int32


class _GrowingArray:
    """An array that is filled in order, with room for somewhat more than the `expected` length.

    Fresh memory is slow, so this beats joining a list of parts. Empty room is never touched.
    """

    def __init__(self, expected: int, dtype: type, *item_shape: int) -> None:
        self._room: Array = np.empty((expected * 5 // 4, *item_shape), dtype)
        self.filled = self._room[:0]

    def extended(self, count: int) -> Array:
        """Add `count` items, and return them to be filled."""
        first = len(self.filled)
        if first + count > len(self._room):
            self._room = np.empty((2 * (first + count), *self._room.shape[1:]), self._room.dtype)
            self._room[:first] = self.filled
        self.filled = self._room[: first + count]
        return self.filled[first:]


@dataclass(frozen=True)
class Survey:
    floors: Floors
    footing: Ints  # for each floor, as in `JudgedFloors`
    stance: Ints
    rim: Ints  # the floors beside ground that was left out
    moves: Ints  # (n, 6): `Patch.moves`, and then the `TWIN` move
    z: Floats  # (n,)
    close_calls: Ints  # the footholds in edited chunks at or beside ground that is nearly too steep
    closeness: Floats  # the highest `Patch.steepness` at and beside each
    firsts: Ints  # the number of each patch's first stance
    layouts: list[tuple[Rect, int, tuple[int, ...], Ints]]  # its rect, density, shape and places

    def rects_of(self, stances: Ints) -> set[Rect]:
        """Return the rectangles of the patches that hold some stances."""
        return {self.layouts[patch][0] for patch in self.firsts.searchsorted(stances, "right") - 1}

    def points(self, stances: Ints) -> Floats:
        """Return the (n, 3) places of the feet."""
        points = np.empty((len(stances), 3))
        points[:, 2] = self.z[stances]
        patches = self.firsts.searchsorted(stances, "right") - 1
        for patch in np.unique(patches):
            rect, density, shape, places = self.layouts[patch]
            own = patches == patch
            _, y, x = np.unravel_index(places[stances[own] - self.firsts[patch]], shape)
            points[own, 0], points[own, 1] = rect[0] + x / density, rect[1] + y / density
        return points


def blocks_near(field: Field, start: Floats, goals: Floats, reach: float) -> list[Node]:
    """List the blocks that come within `reach` of the straight way from the start to any goal."""
    ends = np.vstack([start, goals])[:, :2]
    low, high = np.floor(ends.min(axis=0) - reach), np.ceil(ends.max(axis=0) + reach)
    rect = int(low[0]), int(low[1]), int(high[0]), int(high[1])
    blocks = [node for node in nodes_touching(rect, BLOCK_LOD) if field.lattice.holds(node)]
    centres = (np.array(blocks)[:, 1:] + 0.5) * BLOCK - ends[0]
    distance = np.full(len(blocks), np.inf)
    for way in ends - ends[0]:
        along = (centres @ way / max(way @ way, 1e-9)).clip(0, 1)
        distance = np.minimum(distance, np.abs(centres - along[:, None] * way).max(axis=1))
    return [node for node, away in zip(blocks, distance, strict=True) if away <= reach + BLOCK]


def _areas_of(field: Field, blocks: list[Node], player: Player, fine: Set[Rect]) -> list[PatchArea]:
    """Divide blocks into the areas of patches. A block with an edit is split into its chunks."""
    lattice, bitmap = field.lattice, field.edits.bitmap
    edited = {ancestor(chunk, BLOCK_LOD) for chunk in bitmap}
    areas = []
    for block in blocks:
        halves = lattice.children(block) if block in edited else []
        for node in [chunk for half in halves for chunk in lattice.children(half)] or [block]:
            rect = lattice.bounds(node)
            if halves and node in bitmap:
                density = density_for(player, is_fine=rect in fine)
                areas.append(PatchArea(rect, density, is_fine=rect in fine))
            else:
                areas.append(PatchArea(rect, is_open=True))
    return areas


def columns_in(
    field: Field, blocks: list[Node], player: Player, fine: Set[Rect] = frozenset()
) -> int:
    """Count the columns that a survey would judge, which is the measure of its time and memory."""
    return sum(area.columns for area in _areas_of(field, blocks, player, fine))


def survey(
    field: Field, blocks: list[Node], player: Player, stretch: float, fine: Set[Rect]
) -> Generator[float, None, Survey]:
    """Judge the ground of some blocks, which come row by row, and yield the share that is done.

    The edited chunks whose rectangles are in `fine` get columns that are twice as close, and
    their close calls are tried against the triangles.
    """
    total, done = columns_in(field, blocks, player, fine), 0
    if total > MOST_COLUMNS:
        raise KarstError("That is too much ground for one check: put the start nearer to the goals")
    close_calls: list[Ints] = [np.zeros(0, np.intp)]
    closeness: list[Floats] = [np.zeros(0, np.float32)]
    meshes, firsts, layouts, borders = ChunkMeshes(field), [], [], []
    moves, z = _GrowingArray(total, np.int32, TWIN + 1), _GrowingArray(total, np.float32)
    by_floor = [_GrowingArray(total, dtype) for dtype in _FLOOR_TYPES]
    for _, row in groupby(blocks, lambda block: block[2]):
        judged = []
        for area in _prepared(meshes, _areas_of(field, list(row), player, fine)):
            patch = patch_of(meshes, area, player, stretch)
            judged.append(judge_floors(patch, player))
            first = len(z.filled)
            if not area.is_open:
                close, steepness = _close_calls(patch)
                close_calls.append(close + first)
                closeness.append(steepness)
            for numbers in (judged[-1].stance, patch.moves):
                np.add(numbers, first, out=numbers, where=numbers >= 0)
            keys, stances = _border(patch)
            borders.append((keys, stances + first))
            table = moves.extended(len(patch.z))
            table[:, :TWIN], table[:, TWIN] = patch.moves.T, NOWHERE
            z.extended(len(patch.z))[:] = patch.z
            firsts.append(first)
            layouts.append((area.rect, patch.density, patch.index.shape, patch.places))
            done += area.columns
            yield done / total
        _append_floors(by_floor, judged)

    _link_twins(moves.filled, *map(np.concatenate, zip(*borders, strict=True)))
    column, floor_z, ceiling, footing, stance = (each.filled for each in by_floor)
    floors = Floors(column, floor_z, ceiling)
    return Survey(
        floors,
        footing,
        stance,
        _rim(field, blocks, floors),
        moves.filled,
        z.filled,
        np.concatenate(close_calls),
        np.concatenate(closeness),
        np.array(firsts),
        layouts,
    )


def _close_calls(patch: Patch) -> tuple[Ints, Floats]:
    """Return the footholds at or beside a slope that is nearly too steep, and its steepness.

    Nobody steers to within a column, so a way is better for keeping off a bump's edge or a drop.
    """
    beside = patch.moves[:SLIDE]
    around = np.where(beside == NOWHERE, 0, patch.steepness[beside]).max(axis=0, initial=0)
    steepness = np.maximum(patch.steepness, around)
    (close,) = (patch.is_foothold & (steepness > CLOSE_CALL)).nonzero()
    return close, steepness[close]


def _prepared(meshes: ChunkMeshes, areas: list[PatchArea]) -> Iterator[PatchArea]:
    """Yield the areas, after meshing the chunks in and around several of them at a time."""
    for first in range(0, len(areas), _MESHED_TOGETHER):
        some = areas[first : first + _MESHED_TOGETHER]
        edited = [area.rect for area in some if not area.is_open]
        meshes.prepare(chunk for rect in edited for chunk in nodes_touching(rect, 0))
        yield from some


def _append_floors(arrays: list[_GrowingArray], row: list[JudgedFloors]) -> None:
    """Add the floors of a row of blocks, in their order, to one array for each `_FLOOR_TYPES`."""
    floors, order = Floors.joined([part.floors for part in row])
    footing = np.concatenate([part.footing for part in row])[order]
    stance = np.concatenate([part.stance for part in row])[order]
    added = floors.column, floors.z, floors.ceiling, footing, stance
    for array, values in zip(arrays, added, strict=True):
        array.extended(len(values))[:] = values


def _border(patch: Patch) -> tuple[Ints, Ints]:
    """Return a key for each stance on a patch's border, which the next patch gives it too.

    Stances are counted from the top of their column, since open ground has only the top one.
    """
    on_border: Bools = np.ones(patch.index.shape[1:], bool)
    on_border[1:-1, 1:-1] = False
    top_first = patch.index[::-1, on_border]
    exists = top_first >= 0
    stances = top_first[exists]
    x, y = (
        eighths.astype(np.int64) * (8 // patch.density) for eighths in patch.columns_of(stances)
    )
    return (((y << 21) + x) << 16) + exists.cumsum(axis=0)[exists], stances


def _link_twins(moves: Ints, keys: Ints, stances: Ints) -> None:
    """Link the stances that share a key in a ring, by their `TWIN` moves."""
    order = np.argsort(keys)
    keys, stances = keys[order], stances[order]
    following = np.arange(1, len(keys) + 1)
    is_last = following == keys.searchsorted(keys, "right")
    following[is_last] = keys.searchsorted(keys[is_last])
    moves[stances, TWIN] = stances[following]


def _rim(field: Field, blocks: list[Node], floors: Floors) -> Ints:
    surveyed = set(blocks)
    keys: list[Ints] = [np.zeros(0, np.int64)]
    for lod, x, y in blocks:
        x0, y0, x1, y1 = field.lattice.bounds((lod, x, y))
        for dx, dy in FACE_STEPS:
            if (other := (lod, x + dx, y + dy)) not in surveyed and field.lattice.holds(other):
                xs = np.array([x0 if dx < 0 else x1 - 1]) if dx else np.arange(x0, x1)
                ys = np.array([y0 if dy < 0 else y1 - 1]) if dy else np.arange(y0, y1)
                keys.append(column_key(xs, ys))
    return floors.in_columns(np.concatenate(keys))[1]
