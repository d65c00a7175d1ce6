"""The thinning rule says what share of a scatter set is shown in each square of the world.

It never moves an instance: a smaller share is always a part of a larger one.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..lattice import CELLS, Lattice
from ..nodeset import NodeSet
from ..scatter.pattern import Area
from ..scatter.placement import CAVE_SHARE
from .lens_rule import Lens, extent_of, is_out_of_frame
from .measurements import Measurements
from .rules import Eyes, box_distance

MAX_RENDERED = 3_000_000
"""The most instances of one set in a render or a bake."""

_SIZES_AWAY = 700  # a model this many times its size away is two pixels wide in the viewport
_MOST_IN_SQUARE = 1024  # instances, which is a millisecond or two of work
_SHADOW = 4  # a model this many times its size outside the frame can still shade what is in it
_FINEST_FRAMED = 8  # a square in frame is at most its distance over this wide
_QUARTERS = np.array([[0, 0], [1, 0], [0, 1], [1, 1]], np.int64)


class Square(NamedTuple):
    """A square starts at (x, y) * side voxels. Its side is a power of two, and may be below 1."""

    side: float
    x: int
    y: int

    @property
    def area(self) -> Area:
        side, x, y = self
        return x * side, y * side, (x + 1) * side, (y + 1) * side


Shares = dict[Square, float]
"""Squares that do not overlap, each with the share of its instances that shows."""


class Crowd(NamedTuple):
    """A crowd is what the rule knows of a set. Lengths are in voxels."""

    density: float  # for each square voxel, where the set lies
    size: float  # of its largest model
    limit: int  # about how many the viewport shows
    chunks: NodeSet | None = None  # the base chunks that it is confined to, by caves or by paint
    in_caves: bool = False
    abundance: float = 1.0  # the mean multiple of the density that its rules or its paint give

    def cover(self, lattice: Lattice) -> float:
        """Return about what share of the world's area the set may lie on."""
        if self.chunks is None:
            return 1.0
        share = min(len(self.chunks) * CELLS**2 / (4 * lattice.half_x * lattice.half_y), 1)
        return share * CAVE_SHARE if self.in_caves else share

    def equals(self, other: "Crowd") -> bool:
        """Compare without going through the chunks, which stay one object until they change."""
        return self.chunks is other.chunks and (self[:3], self[4:]) == (other[:3], other[4:])

    def total(self, lattice: Lattice) -> float:
        """Estimate the instances of the whole set."""
        area = 4 * lattice.half_x * lattice.half_y
        return self.density * self.abundance * self.cover(lattice) * area

    def fits(self, lattice: Lattice) -> bool:
        """Tell whether the viewport can show the whole set."""
        return self.total(lattice) <= self.limit

    def radii(self, lattice: Lattice) -> tuple[float, float]:
        """Return how far from an eye all the instances show, and how far any do.

        Between the two, the share falls with the square of the distance, which keeps the number on
        each part of the screen about even.
        """
        far = min(self.size * _SIZES_AWAY, 2 * math.hypot(lattice.half_x, lattice.half_y))
        cover = max(self.cover(lattice), 0.25) if self.in_caves else 1
        near = whole = math.sqrt(self.limit / (math.pi * self.density * cover))
        for _ in range(4):
            near = whole / math.sqrt(1 + 2 * math.log(max(far / near, 1)))
        return near, max(far, near)


def thinning_rule(lattice: Lattice, eyes: Eyes, crowd: Crowd) -> Shares:
    """Return the viewport's shares, with the squares nearest to an eye last.

    Here an eye's z is its height over the ground, which hides what is too small to see from it.
    """
    near, far = (math.inf, math.inf) if crowd.fits(lattice) else crowd.radii(lattice)
    places = np.array([eye[:3] for eye in eyes] or [(0.0, 0.0, 0.0)]).T[:, :, None]
    found: list[tuple[float, Square, float]] = []
    side, cells = _top_squares(lattice)
    occupied = _occupied_filter(crowd)
    while len(cells := occupied(side, cells)):
        corners = cells.T * side
        flat = box_distance(list(places[:2]), list(corners), list(corners + side))
        seen = (np.hypot(flat, places[2]) <= far).any(axis=0)
        cells, distance = cells[seen], flat.min(axis=0)[seen]
        share = _in_halves(np.minimum(near / (distance + side / 3), 1) ** 2)
        split = side > np.maximum(2 * distance, near)
        split |= share * (crowd.density * side * side) > _MOST_IN_SQUARE
        rows = zip(*(part[~split].tolist() for part in (distance, cells, share)), strict=True)
        found += [(away, Square(side, *cell), shown) for away, cell, shown in rows]
        side, cells = _children(lattice, side, cells[split])
    return {square: share for _, square, share in sorted(found, reverse=True)}


def framing_rule(
    ground: Measurements, lenses: Sequence[Lens], crowd: Crowd
) -> tuple[Shares, float]:
    """Return a render's shares: all that a lens can see, and around that the viewport's share.

    Past `MAX_RENDERED`, instances are thinned from where they look less than a pixel wide, or if
    need be several pixels. That number of pixels is returned too, or 0 if none were thinned.
    """
    lattice = ground.field.lattice
    if crowd.fits(lattice):
        return thinning_rule(lattice, (), crowd), 0.0
    near, far = crowd.radii(lattice)
    squares: list[Square] = []
    columns = []
    side, cells = _top_squares(lattice)
    occupied = _occupied_filter(crowd)
    while len(cells := occupied(side, cells)):
        distance, pixel = _sightings(ground, lenses, side, cells, crowd.size)
        finest = np.where(np.isfinite(pixel), distance / _FINEST_FRAMED, distance)
        split = side > np.maximum(finest, near / 2)
        squares += [Square(side, *cell) for cell in cells[~split].tolist()]
        columns.append(np.stack([distance, pixel, np.full(len(cells), side)])[:, ~split])
        side, cells = _children(lattice, side, cells[split])
    distance, pixel, sides = np.concatenate(columns, axis=1)
    around = np.minimum(near / (distance + sides / 3), 1) ** 2 * (distance <= far)
    framed, counts = np.isfinite(pixel), crowd.density * sides * sides
    if crowd.in_caves:  # a passage crosses a square, and does not fill it
        counts *= CAVE_SHARE * np.minimum(2 * CELLS / sides, 1)
    pixels, share = 0.0, np.maximum(framed, around)
    while share @ counts > MAX_RENDERED:
        pixels = pixels * 1.5 or 1.0
        share = np.minimum(crowd.size / (pixels * pixel), 1) ** 2
        share = np.maximum(share, around / max(pixels / 4, 1))
    shown = zip(squares, _in_halves(share).tolist(), strict=True)
    return {square: share for square, share in shown if share}, pixels


def _sightings(
    ground: Measurements, lenses: Sequence[Lens], side: float, cells: Ints, size: float
) -> tuple[Floats, Floats]:
    """Return each square's least distance from a lens, and a pixel's least width there, in voxels.

    The width is infinite for a square that no lens has in frame.
    """
    lod = max(round(math.log2(side / CELLS)), 1)
    parents, index = np.unique(cells // round((CELLS << lod) / side), axis=0, return_inverse=True)
    extent = extent_of(ground, [(lod, x, y) for x, y in parents.tolist()])
    low = np.column_stack((cells * side, extent.low[index.ravel(), 2]))
    high = np.column_stack(((cells + 1) * side, extent.high[index.ravel(), 2]))
    nearest, finest = np.full((2, len(cells)), np.inf)
    for lens in lenses:
        distance = box_distance(list(lens.eye), list(low.T), list(high.T))
        pixel = lens.pixel_width / lens.voxel.min() + lens.pixel_angle * np.maximum(distance, 1e-3)
        hidden = is_out_of_frame(lens, low - _SHADOW * size, high + _SHADOW * size)
        nearest, finest = (
            np.minimum(nearest, distance),
            np.minimum(finest, np.where(hidden, np.inf, pixel)),
        )
    return nearest, finest


def _in_halves(share: Floats) -> Floats:
    """Round shares to powers of two, so that a square seldom changes as an eye moves."""
    fraction, exponent = np.frexp(share * math.sqrt(2))
    rounded: Floats = np.ldexp(0.5 * (fraction > 0), exponent)
    return rounded


def _occupied_filter(crowd: Crowd) -> Callable[[float, Ints], Ints]:
    """Return a function that keeps those of (n, 2) cells in which the set can have instances."""
    if crowd.chunks is None:
        return lambda side, cells: cells
    return partial(_with_chunks, np.array(list(crowd.chunks), np.int64).reshape(-1, 3)[:, 1:])


def _with_chunks(chunks: Ints, side: float, cells: Ints) -> Ints:
    common, key = max(side, CELLS), np.array([1 << 32, 1], np.int64)
    occupied = chunks // round(common / CELLS) @ key
    return cells[np.isin(cells // round(common / side) @ key, occupied)]


def _top_squares(lattice: Lattice) -> tuple[float, Ints]:
    return float(CELLS << lattice.top_lod), np.array(lattice.roots(), np.int64)[:, 1:]


def _children(lattice: Lattice, side: float, cells: Ints) -> tuple[float, Ints]:
    """Return the side and the (n, 2) cells of those quarters of `cells` that are in the world."""
    side, cells = side / 2, (2 * cells[:, None] + _QUARTERS).reshape(-1, 2)
    halves = np.array([lattice.half_x, lattice.half_y])
    inside = ((cells * side < halves) & ((cells + 1) * side > -halves)).all(axis=1)
    return side, cells[inside]
