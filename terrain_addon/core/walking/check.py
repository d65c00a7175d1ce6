"""Check Walk: where a player can get to from a start, and why not to a goal."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from ..arrays import Floats, Ints
from ..box import Box
from ..errors import KarstError
from ..field.field import Field
from ..field.floor import floor_at
from ..lattice import Node, Rect, nodes_touching
from ..steps import within
from .floors import Floors, Footing, column_key
from .graphs import UNSEEN, Edges, flood, forward, leading_to, path_to
from .hollows import Spot, groups_of, sealed_floors, spots_of
from .moves import CLOSE_CALL
from .obstacle import Obstacle, find_obstacle, rock_between
from .player import Player
from .survey import Survey, blocks_near, columns_in, survey

T = TypeVar("T")
Y = TypeVar("Y")

REACHES = (2048, 1024, 512, 256, 64)
"""How far from the straight ways to the goals a check may look, in voxels."""
_USUAL_COLUMNS = 20_000_000  # A check takes the longest reach that has no more than these.
# A way keeps to the least of these shares of the steepest grade that it can.
_GENTLE = CLOSE_CALL, 0.75, 0.85, 0.92, 0.99
_SQUEEZE = 6  # voxels around the first narrow place, within which the squeeze is looked for


class Verdict(NamedTuple):
    """What was found for one goal: a route, an obstacle, or why it is no place to stand."""

    route: Floats | None = None  # (n, 3) places of the feet
    obstacle: Obstacle | None = None
    misplaced: str = ""
    is_one_way: bool = False


@dataclass(frozen=True)
class WalkCheck:
    """Lengths are in voxels, and heights are multiplied by the check's `stretch`."""

    floors: Floors
    footing: Ints  # a `Footing` for each floor
    verdicts: list[Verdict]
    hollows: list[Spot]  # with their volumes
    traps: list[Spot]  # with their areas
    reach: int | None  # None if the player cannot leave the area that was checked


def check_walk(
    field: Field,
    player: Player,
    start: Floats,
    goals: Floats,
    stretch: float = 1.0,
    reach: int | None = None,
) -> Generator[float, None, WalkCheck]:
    """Check the ways from `start` to (n, 3) `goals`, and yield the share that is done.

    The player and the points are in voxels. `stretch` is a voxel's height over its width, and the
    points' heights are already multiplied by it. Raises KarstError if the start has no foothold.
    """
    start, misplaced = on_floor(field, start, player, stretch)
    if misplaced:
        raise KarstError(f"The start {misplaced}")
    placed = [on_floor(field, goal, player, stretch) for goal in goals]
    ends = np.array([point for point, misplaced in placed if not misplaced]).reshape(-1, 3)
    for tried in [reach] if reach else REACHES:
        blocks = blocks_near(field, start, ends, tried)
        if columns_in(field, blocks, player) <= _USUAL_COLUMNS:
            break
    check = partial(_check, field, blocks, player, stretch, start, placed, tried)
    fine: set[Rect] = set()
    found = yield from within(check(fine), 0.0, 0.95)
    # Columns make the player a little too wide, so a squeeze gets a second look with closer ones.
    while squeezes := _squeezes(field, found.verdicts) - fine:
        fine |= squeezes
        found = yield from as_shares(check(fine), lambda _: 0.97)
    return found


def _squeezes(field: Field, verdicts: list[Verdict]) -> set[Rect]:
    """Return the rectangles of the chunks around the places that were found too narrow."""
    obstacles = (verdict.obstacle for verdict in verdicts if verdict.obstacle)
    points = [obstacle.point.tolist() for obstacle in obstacles if obstacle.kind == "NARROW"]
    around = (Box.around(point, point).grown(_SQUEEZE).rect for point in points)
    return {field.lattice.bounds(node) for rect in around for node in nodes_touching(rect, 0)}


def _check(
    field: Field,
    blocks: list[Node],
    player: Player,
    stretch: float,
    start: Floats,
    placed: list[tuple[Floats, str]],
    reach: int,
    fine: set[Rect],
) -> Generator[float, None, WalkCheck]:
    """Check some blocks. `placed` has `on_floor` of each goal, and `fine` is as in `survey`."""
    ends = np.array([point for point, misplaced in placed if not misplaced]).reshape(-1, 3)
    explored = _explore(field, blocks, player, stretch, start, ends, fine)
    ground, home, before, ways = yield from within(explored, 0.0, 0.8)
    floors, seeds = ground.floors, ground.stance[[home]].astype(np.intp)
    # What leads out of the area may well lead back.
    exits = ground.stance[ground.rim]
    exits = exits[(exits >= 0) & (before[exits] != UNSEEN)]
    homeward = leading_to(ground.moves, np.union1d(seeds, exits))
    leads_home = yield from as_shares(homeward, lambda _: 0.85)

    footing = ground.footing
    is_reached = (ground.stance >= 0) & (before[ground.stance] != UNSEEN)
    footing[is_reached] = Footing.REACHABLE
    footing[is_reached & ~leads_home[ground.stance]] = Footing.TRAP
    sealed, hollow = sealed_floors(floors, ground.rim)
    yield 0.9

    verdicts = []
    for point, misplaced in placed:
        if misplaced:
            verdicts.append(Verdict(misplaced=misplaced))
        elif is_reached[goal := _floor_near(ground, point, player)]:
            route = ground.points(ways[int(ground.stance[goal])])
            verdicts.append(Verdict(route, is_one_way=bool(footing[goal] == Footing.TRAP)))
        elif home in sealed and goal not in sealed:  # This spares a search of all the open air.
            verdicts.append(Verdict(obstacle=rock_between(floors, footing, np.array([goal]))))
        else:
            search = find_obstacle(floors, footing, goal, player)
            verdicts.append(Verdict(obstacle=(yield from as_shares(search, lambda _: 0.95))))

    area = math.pi * player.radius**2
    volumes = floors.ceiling[sealed] - floors.z[sealed]
    hollows = spots_of(floors, sealed, hollow, volumes, area * player.height)
    trapped = np.flatnonzero(footing == Footing.TRAP)
    labels = groups_of(floors, trapped)[0]
    traps = spots_of(floors, trapped, labels, np.ones(len(trapped)), max(area, 2))
    return WalkCheck(floors, footing, verdicts, hollows, traps, reach if len(exits) else None)


def _explore(
    field: Field,
    blocks: list[Node],
    player: Player,
    stretch: float,
    start: Floats,
    goals: Floats,
    fine: set[Rect],
) -> Generator[float, None, tuple[Survey, int, Ints, dict[int, Ints]]]:
    """Survey the ground, and search it from the start.

    Returns the survey, the start's floor, the stance before each stance, and the way to each
    goal's stance that can be reached.

    A capsule that is not lifted over steps is stopped by a bump that hides between two columns.
    So where its way to a goal depends on close calls, that ground is added to `fine`, and surveyed
    again.
    """
    while True:
        ground = yield from within(survey(field, blocks, player, stretch, fine), 0.0, 0.85)
        home = _floor_near(ground, start, player)
        if ground.stance[home] < 0:
            why = Footing(ground.footing[home]).name.lower().replace("_", " ")
            raise KarstError(f"The player cannot stand at the start, where it is {why}")
        edges, count, seeds = forward(ground.moves), len(ground.z), ground.stance[[home]]
        before = yield from as_shares(flood(edges, count, seeds), lambda _: 0.9)
        ends = ground.stance[[_floor_near(ground, goal, player) for goal in goals]].tolist()
        ways = {end: path_to(before, end) for end in ends if end >= 0 and before[end] != UNSEEN}
        if player.lift or not ways:
            return ground, home, before, ways
        ways |= yield from as_shares(_gentle_ways(ground, edges, seeds, set(ways)), lambda _: 1.0)
        doubtful = ground.rects_of(np.intersect1d(np.hstack([*ways.values()]), ground.close_calls))
        if doubtful <= fine:
            return ground, home, before, ways
        fine |= doubtful


def _gentle_ways(
    ground: Survey, edges: Edges, seeds: Ints, ends: set[int]
) -> Generator[None, None, dict[int, Ints]]:
    """Find ways that keep off close calls as far as they can, to those `ends` that have one.

    The shortest way cuts every corner up to the steepest slope, where a capsule may well stick.
    """
    ways: dict[int, Ints] = {}
    for steepness in _GENTLE:
        if left := ends - ways.keys():
            barred = ground.close_calls[ground.closeness > steepness]
            before = yield from flood(edges, len(ground.z), seeds, barred)
            ways |= {end: path_to(before, end) for end in left if before[end] != UNSEEN}
    return ways


def as_shares(
    steps: Generator[Y, None, T], share: Callable[[Y], float]
) -> Generator[float, None, T]:
    """Pass on the steps of one stage, each as a share of the whole check."""
    while True:
        try:
            yield share(next(steps))
        except StopIteration as end:
            result: T = end.value
            return result


def on_floor(field: Field, point: Floats, player: Player, stretch: float) -> tuple[Floats, str]:
    """Drop a point to the floor under it. The text, if any, says why that cannot be done."""
    scale = field.lattice.voxel_size / np.array((1, 1, stretch))
    found = floor_at(field, point * scale)
    if found is None:
        return point, "is outside the terrain"
    floor = found[0] / scale
    return floor, "is inside the rock" if floor[2] - point[2] > max(player.height, 2) else ""


def _floor_near(ground: Survey, point: Floats, player: Player) -> int:
    """Return the floor at a point, or one within arm's reach if only that one has a foothold."""
    arm = player.radius + 0.75
    side = np.arange(-math.ceil(arm), math.ceil(arm) + 1)
    x, y = np.meshgrid(round(point[0]) + side, round(point[1]) + side)
    _, near = ground.floors.in_columns(column_key(x.ravel(), y.ravel()))
    distance = np.linalg.norm(ground.floors.points(near) - point, axis=1)
    own, z, ceiling = distance.argmin(), ground.floors.z[near], ground.floors.ceiling[near]
    shares_air = (z < ceiling[own]) & (z[own] < ceiling)
    is_good = (ground.stance[near] >= 0) & (distance <= arm) & shares_air
    return int(near[np.lexsort((distance, ~is_good))[0]])
