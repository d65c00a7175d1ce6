"""Find Route: a way between two points that keeps to a grade, with switchbacks where it must."""

import math
from collections.abc import Generator
from itertools import product

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..errors import KarstError
from ..field.field import Field
from ..lengths import metres
from ..steps import within
from .centreline import Scale
from .ground import heights_at
from .nearness import RoadsAndWater
from .road import Road, RoadSettings

_MOST_CELLS = 150  # along the longer side of the grid that is searched
_MOVES = np.array(
    sorted(
        (move for move in product(range(-3, 4), repeat=2) if math.gcd(*move) == 1),
        key=lambda move: math.atan2(move[1], move[0]),
    )
)
_BORDER = 3  # cells: the longest move
_TURNS = range(-5, 6)  # in places along the list of moves: up to about 60° either way
_TURN_PRICE = 2.5  # cells of length for a turn of one radian, growing with its square
_EARTH_PRICE = 5.0  # a height gained by cut or fill costs this many times the road to climb it
_WATER_PRICE = 20.0  # a length in or beside water costs this many times more
_SHARES_OF_GRADE = (0.9, 0.75, 0.6, 0.45)  # aimed at in turn, since hairpins and landings lose some


def find_route(
    field: Field,
    start: Floats,
    goal: Floats,
    settings: RoadSettings,
    water: RoadsAndWater | None = None,
) -> Generator[float, None, Floats]:
    """Return the (n, 3) control points of a quadratic B-spline, in the root's space like the ends.

    Yields its progress. Raises KarstError if no route was found that a road can keep to.
    """
    lattice, size = field.lattice, field.lattice.voxel_size
    scale, ends = Scale.of(lattice, settings.root_scale), np.array((start, goal), float) / size
    if not (np.abs(ends[:, :2]) <= (lattice.half_x, lattice.half_y)).all():
        raise KarstError("Both ends of a route must lie on the terrain")
    width = 2 * (settings.radius + settings.shoulder) * scale.across
    if math.dist(*ends[:, :2]) < max(width, 2):
        raise KarstError("The two ends of a route must be farther apart than the road is wide")
    grade, steepest = scale.slope(settings.max_grade), math.inf
    found: list[tuple[int, int, Floats]] = []
    tries = len(_SHARES_OF_GRADE)
    for done, share in enumerate(_SHARES_OF_GRADE):
        grid = _Grid(field, ends[:, :2], width, grade * share, water)
        places = yield from within(grid.search(), done / tries, (done + 1) / tries)
        points = np.column_stack((places, heights_at(field, places)))
        points[[0, -1]] = ends
        line = spline_points(points) * size
        road = Road(lattice, [np.column_stack((line, np.ones(len(line))))], settings)
        grades = road.grade_line(field)
        steepest = min(steepest, float(grades.grades.max()))
        if not grades.is_too_steep.any():
            # A route that is short for its climb leaves the ground, where a longer one may not.
            found.append((int((grades.is_bridge | grades.is_tunnel).sum()), done, points * size))
            if not found[-1][0]:
                break
    if found:
        return min(found)[2]
    rise = metres(abs(np.diff(heights_at(field, ends[:, :2]))[0]) / scale.up)
    raise KarstError(
        f"No route was found that climbs the {rise:,.0f} m between these points at "
        f"{settings.max_grade:.1%}. The best needs {steepest:.1%}"
    )


def spline_points(controls: Floats) -> Floats:
    """Return points along the quadratic B-spline that starts and ends on its control points."""
    if len(controls) < 3:
        return controls
    knots = (controls[:-1] + controls[1:]) / 2
    knots[[0, -1]] = controls[[0, -1]]
    t = np.linspace(0, 1, 8, endpoint=False)[:, None]
    first, middle, last = knots[:-1, None], controls[1:-1, None], knots[1:, None]
    points = (1 - t) ** 2 * first + 2 * t * (1 - t) * middle + t * t * last
    return np.concatenate((points.reshape(-1, controls.shape[1]), controls[-1:]))


class _Grid:
    """The ground around two ends. A state of the search is a cell and the move that led to it."""

    def __init__(
        self, field: Field, ends: Floats, width: float, grade: float, water: RoadsAndWater | None
    ) -> None:
        span, rise = math.dist(*ends), abs(np.diff(heights_at(field, ends))[0])
        margin = max(span / 2, min(rise / grade / 6, 2 * span), 12 * width)
        halves = np.array((field.lattice.half_x, field.lattice.half_y))
        low = np.minimum(np.maximum(ends.min(axis=0) - margin, width - halves), ends.min(axis=0))
        high = np.maximum(np.minimum(ends.max(axis=0) + margin, halves - width), ends.max(axis=0))
        self._cell = cell = max((high - low).max() / _MOST_CELLS, width * 0.8, 1.0)
        counts = np.rint((high - low) / cell).astype(np.intp) + 1 + 2 * _BORDER
        xs, ys = (low[n] + (np.arange(counts[n]) - _BORDER) * cell for n in (0, 1))
        places = np.stack(np.meshgrid(xs, ys), axis=2)
        self._ends, self._places = ends, places.reshape(-1, 2)
        self._offsets = _MOVES[:, 1].astype(np.intp) * len(xs) + _MOVES[:, 0]
        self._start, self._goal = (int(np.hypot(*(self._places - e).T).argmin()) for e in ends)
        heights, is_wet = heights_at(field, places), np.zeros(places.shape[:2], bool)
        if water:
            points = np.column_stack((self._places, heights.ravel())) * water.voxel_size
            reach = max(width, cell * 1.5) * water.voxel_size
            is_wet = water.water_distance(points, reach).reshape(heights.shape) < reach
        self._prices = self._priced(heights.astype(np.float32), is_wet, grade)

    def _priced(self, heights: Floats, is_wet: Bools, grade: float) -> Floats:
        """Return the [cell, move] price of each move, in cells of level road."""
        rows, columns = heights.shape
        prices = np.full((rows, columns, len(_MOVES)), np.inf, np.float32)
        heights = heights / np.float32(self._cell)
        # A road across a steep hillside needs tall banks, however level it is itself.
        rates = 1 + np.hypot(*np.gradient(heights)) ** 2 + is_wet * _WATER_PRICE

        def shifted(values: Floats, x: int, y: int) -> Floats:
            return values[_BORDER + y : rows - _BORDER + y, _BORDER + x : columns - _BORDER + x]

        here = shifted(heights, 0, 0)
        for index, (x, y) in enumerate(_MOVES.tolist()):
            length, there = math.hypot(x, y), shifted(heights, x, y)
            middle = (
                shifted(heights, x // 2, y // 2) + shifted(heights, -(-x // 2), -(-y // 2))
            ) / 2
            climb = np.abs(middle - here) + np.abs(there - middle)
            earth = np.maximum(climb - grade * length, 0) * (_EARTH_PRICE / grade)
            shifted(prices, 0, 0)[:, :, index] = (
                length * (shifted(rates, 0, 0) + shifted(rates, x // 2, y // 2)) / 2 + earth
            )
        return prices.reshape(-1, len(_MOVES))

    def search(self) -> Generator[float, None, Floats]:
        """Return the (n, 2) corners of the cheapest way. Cells are taken up in bands of cost."""
        count = len(_MOVES)
        earlier = (np.arange(count) + np.array(_TURNS)[:, None]) % count  # [turn, move]
        angles = np.arctan2(_MOVES[:, 1], _MOVES[:, 0])
        turns = (angles[earlier] - angles + np.pi) % (2 * np.pi) - np.pi
        turn_prices = (_TURN_PRICE * turns**2).astype(np.float32)
        costs = np.full(self._prices.shape, np.inf, np.float32)
        waiting = np.full(len(costs), np.inf, np.float32)  # the least cost not yet passed on
        costs[self._start] = waiting[self._start] = 0
        band = 3 * float(np.median(self._prices[np.isfinite(self._prices[:, 0])].min(axis=1))) + 9
        while (least := waiting.min()) < costs[self._goal].min():
            cells = np.flatnonzero(waiting <= least + band)
            waiting[cells] = np.inf
            onward = (costs[cells][:, earlier] + turn_prices).min(axis=1) + self._prices[cells]
            targets = (cells[:, None] + self._offsets).clip(0, len(costs) - 1)
            row, made = np.nonzero(onward < costs[targets, np.arange(count)] - 0.05)
            costs[targets[row, made], made] = onward[row, made]
            np.minimum.at(waiting, targets[row, made], onward[row, made])
            yield float(np.isfinite(costs[::37, 0]).mean())
        if not np.isfinite(costs[self._goal]).any():
            raise KarstError("The terrain is too small for a route between these points")
        way, move = [self._goal], int(costs[self._goal].argmin())
        while (cell := int(way[-1] - self._offsets[move])) != self._start:
            way.append(cell)
            move = int(
                earlier[(costs[cell, earlier[:, move]] + turn_prices[:, move]).argmin(), move]
            )
        return self._corners(np.array([self._start, *way[::-1]]))

    def _corners(self, way: Ints) -> Floats:
        """Return the places of the cells, without those inside a straight stretch."""
        places, moves = self._places[way], np.diff(way)
        places[[0, -1]] = self._ends
        turns = np.pad(moves[:-1] != moves[1:], 2, constant_values=True)
        return np.asarray(places[turns[:-2] | turns[1:-1] | turns[2:]])
