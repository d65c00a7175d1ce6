"""Rock that grows or falls in a cave: dripstone, flowstone, rimstone and blocks.

Each place on a jittered grid over the world has a fixed lot, so it always grows the same
formation. Stalactites and stalagmites stand exactly on a column of samples. That keeps them plumb,
and lets them taper to a point far thinner than a voxel without breaking up. Lengths are in voxels.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..box import Box
from ..sources.noise import hash_integers

PLAYER_RADIUS = 0.5  # metres
WAY_HALF_WIDTH, WAY_HEIGHT = PLAYER_RADIUS + 0.45, 2.6
"""Metres that a playable passage keeps clear: a player 2 m tall, and room to spare."""

_SITE_SPACING = 3
_WIDEST = 8  # from a site to its formation's edge
_LOTS = 8  # random numbers for each site
_SKIRT = 2  # samples around a formation that hold its distance
_STUB = 2.0  # A stalactite that is no longer would be one pyramid, so it is left to scatter.
_BASINS = 3  # of one rimstone
_FEWEST_PLANES = 2  # of air, for anything to grow in


class Site(NamedTuple):
    """A stretch of air between a floor and a roof, in one column of an array."""

    x: int
    y: int
    floor: float  # z within the array, as is the next
    roof: float
    room: int  # how far its formation may reach to each side
    lots: list[float]  # random, from 0 to 1

    @property
    def height(self) -> float:
        return self.roof - self.floor


Shaper = Callable[[Floats, Floats, Floats], Floats]
"""This maps x, y and z from a site's floor to the distance from a formation, negative in it."""


class Grotto:
    """An array of the field in voxels, as [z, y, x], to which formations are added.

    `rock` gathers the distance from them, and `bare` the samples around those that would pass
    for sediment. `is_free(site, radius, low, high)` says whether an upright cylinder between
    two heights of the array is out of the player's way.
    """

    def __init__(
        self,
        box: Box,
        air: Floats,
        is_free: Callable[[Site, float, float, float], bool],
        border: int = 0,
        gap: float = 0.0,
    ) -> None:
        """No formation reaches within `border` of the box's sides.

        Those on the floor keep `gap` apart, or a player could slip behind them and be trapped.
        """
        self._gap = gap
        self._box, self._air, self._is_free, self._border = box, air, is_free, border
        self.rock = np.full(box.shape, np.inf, np.float32)
        self.bare = np.zeros(box.shape, bool)
        self._taken: list[tuple[Site, float]] = []  # what stands on the floor, and its radius

    def sites(self, chances: Floats, seed: int) -> Iterator[Site]:
        """List the sites whose lot falls under their chance, which is given as [y, x]."""
        box, spacing = self._box, _SITE_SPACING
        i = np.arange(box.x0 // spacing, box.x1 // spacing + 1, dtype=np.int64)
        j = np.arange(box.y0 // spacing, box.y1 // spacing + 1, dtype=np.int64)[:, None]
        cells = hash_integers(hash_integers(i, seed) + j, seed).astype(np.int64)
        lots = hash_integers(cells[..., None] + np.arange(_LOTS + 3), seed) / 2.0**32
        x = i * spacing + (lots[..., 0] * spacing).astype(np.intp) - box.x0
        y = j * spacing + (lots[..., 1] * spacing).astype(np.intp) - box.y0
        _, rows, columns = box.shape
        room = np.minimum(np.minimum(x, columns - 1 - x), np.minimum(y, rows - 1 - y))
        room = np.minimum(room - self._border, _WIDEST)
        drawn = (room > 0) & (lots[..., 2] < chances[y % rows, x % columns])
        x, y, room, lots = x[drawn], y[drawn], room[drawn], lots[drawn][:, 3:]
        values = self._air[:, y, x].T
        column, under = np.nonzero(np.diff(values < 0))
        below, above = values[column, under], values[column, under + 1]
        heights = (under + below / (below - above)).tolist()
        is_hollow = (below[:-1] < 0) & (np.diff(column) == 0) & (np.diff(under) >= _FEWEST_PLANES)
        found = np.flatnonzero(is_hollow)
        # The widest formations have the lowest lots, and so come first to claim their floor.
        for k in found[np.argsort(lots[column[found], 0], kind="stable")].tolist():
            n = column[k]
            yield Site(
                int(x[n]), int(y[n]), heights[k], heights[k + 1], int(room[n]), lots[n].tolist()
            )

    def grow(self, site: Site) -> None:
        """Add what dripping and seeping water leaves at a site."""
        kind = site.lots[0]
        if kind < 0.1 and self._rimstone(site):
            return
        if kind < 0.25 and self._flowstone(site):
            return
        if kind < 0.31 and self._column(site):
            return
        self._dripstone(site)

    def drop_block(self, site: Site) -> None:
        """Add a slab that has fallen from the roof, and broken into a heap of tilted pieces."""
        size, shape, turn, tilt = site.lots[1:5]
        room = min(site.room / 1.2, self._free_floor(site))
        length = min(site.height * (0.16 + 0.24 * size * size) + 0.8, room)
        thickness = max(length * 0.33, 1.0)
        while length > 1.4 and not self._is_free(site, length, site.floor, site.floor + thickness):
            length -= 0.5
        if length <= 1.4 or site.height < 3 * thickness:
            return
        if self._is_walled(site, length + self._gap / 2, site.floor + thickness + 1):
            return
        self._taken.append((site, length))
        count = 1 if length < 3 else 3
        for piece in range(count):
            heading = turn * 6.3 + piece * (1.7 + shape)
            half = length * (0.9 if count == 1 else 0.62 - 0.08 * piece)
            halves = half, half * (0.6 + 0.25 * shape), max(half * 0.5, 1.0)
            lean = 0.2 + (tilt + piece * 0.4) % 1 * 0.5
            slab = partial(_slab, halves, heading, lean, length * 0.95 - half)
            self._add(site, length * 1.2, -2, thickness + length, slab, is_bare=True)

    def _dripstone(self, site: Site) -> None:
        """Hang a stalactite, and stand a stalagmite under its tip."""
        size, girth, twin = site.lots[1:4]
        length = site.height * (0.1 + 0.3 * size**3) + 1.4
        while length > _STUB and not self._is_free(site, 0.3, site.roof - length, site.roof):
            length -= 1
        radius = min(0.3 + length * (0.07 + 0.1 * girth), site.room / 1.5)
        tip = site.height - length
        if length > _STUB:

            def stalactite(x: Floats, y: Floats, z: Floats) -> Floats:
                rise = ((z - tip) / length).clip(-2, 1.15)
                return _spire(x, y, radius * rise * (0.8 + 0.25 * rise * rise), z - tip)

            self._add(site, radius * 1.5, tip, site.height + 2, stalactite)
        tall = min(length * (0.5 + 0.6 * twin), tip - 1.0)
        tall -= (site.floor + tall - 0.3) % 1  # A top just over a plane of samples is blunt.
        stout = min(0.5 + 0.16 * tall, site.room / 1.5)
        if twin > 0.15 and tall > 1 and self._claim(site, stout * 0.8, tall):

            def stalagmite(x: Floats, y: Floats, z: Floats) -> Floats:
                fall = (1 - z / tall).clip(0, 1.2)
                return np.asarray(
                    np.maximum(np.hypot(x, y) - stout * (0.5 + 0.7 * fall * fall), z - tall)
                )

            self._add(site, stout * 1.5, -2, tall, stalagmite, is_bare=True)

    def _column(self, site: Site) -> bool:
        """Join floor and roof, with a waist where the stalactite met the stalagmite."""
        waist = 0.45 + site.height * 0.06 * site.lots[1]
        foot = waist + 0.5 + site.height * 0.05
        if foot + 0.5 > site.room or not self._claim(site, foot * 0.8, site.height):
            return False
        middle = site.height * (0.4 + 0.2 * site.lots[2])

        def column(x: Floats, y: Floats, z: Floats) -> Floats:
            # The stalactite tapers in flutes, and the stalagmite is a stack of plates.
            above = ((z - middle) / (site.height - middle)).clip(0, 1.2)
            below = (1 - z / middle).clip(0, 1.2)
            flutes = np.cos(np.arctan2(y, x) * 5 + site.lots[3] * 6) * 0.35 + 0.8
            plates = np.sqrt(below) * (np.sin(z * 2.1) * 0.3 + 0.75)
            return _spire(x, y, waist + (foot - waist) * (above * flutes + plates), _ROOTED)

        self._add(site, foot * 1.3, -2, site.height + 2, column)
        return True

    def _flowstone(self, site: Site) -> bool:
        """Pour ribbed tiers down from where the roof meets a wall."""
        radius = min(1.6 + site.height * (0.2 + 0.2 * site.lots[1]), site.room - 0.5)
        if radius < 2 or not self._is_walled(site, 2, site.floor + site.height * 0.7):
            return False
        if not self._claim(site, radius * 0.85, site.height):
            return False
        tiers = max(round(site.height / 3.6), 1)

        def flowstone(x: Floats, y: Floats, z: Floats) -> Floats:
            fall = ((site.height + 1 - z) / (site.height + 1) * tiers).clip(0, tiers - 0.01)
            bulge = (np.floor(fall) + np.sqrt(fall % 1) * 1.9) / (tiers + 0.9)
            ribs = 1 + np.cos(np.arctan2(y, x) * round(radius * 2.2) + np.floor(fall) * 2) * 0.12
            return _spire(x, y, radius * (0.15 + 0.75 * bulge) * ribs, _ROOTED)

        self._add(site, radius, -2, site.height + 1, flowstone)
        return True

    def _rimstone(self, site: Site) -> bool:
        """Build a low stair of round basins, each of which spills over its rim into the next."""
        radius = min(6.5 + 3 * site.lots[1], site.room)
        rise = min(site.height * 0.1, 0.55)
        if radius < 6 or not self._claim(site, radius * 0.7, 1):
            return False
        order = np.arange(_BASINS, dtype=np.float32)[:, None, None]
        turns, sizes = order * 2.0 + site.lots[2] * 6.3, radius * (0.52 + 0.05 * order)
        levels = rise * (1.9 - 0.55 * order)
        east, north = (f(turns) * (radius - sizes - 0.5) for f in (np.cos, np.sin))

        def past_rims(x: Floats, y: Floats) -> Floats:
            """Each rim goes round its own basin and all the higher ones."""
            return np.minimum.accumulate(np.hypot(x - east, y - north) - sizes)

        def pools(x: Floats, y: Floats, z: Floats) -> Floats:
            return np.asarray(z - (levels - rise - past_rims(x, y).clip(0) * 2).max(axis=0))

        def rims(x: Floats, y: Floats, z: Floats) -> Floats:
            return np.asarray(z - (levels - np.square(past_rims(x, y)) * 0.5).max(axis=0))

        self._add(site, radius, -2, rise * 3, pools)
        self._add(site, radius, -2, rise * 3, rims, is_bare=True)
        return True

    def _claim(self, site: Site, radius: float, height: float) -> bool:
        """Take the floor around a site for a formation, unless it is taken or is in the way."""
        if self._free_floor(site) < radius - 1e-6:
            return False
        if is_free := self._is_free(site, radius, site.floor, site.floor + height):
            self._taken.append((site, radius))
        return is_free

    def _is_walled(self, site: Site, reach: float, z: float) -> bool:
        """Tell whether there is rock within about `reach` of a site, at one height of the array."""
        plane, side = self._air[min(round(z), len(self._air) - 1)], round(reach)
        rows, columns = (slice(max(at - side, 0), at + side + 1) for at in (site.y, site.x))
        return bool(plane[rows, columns].min() < 0)

    def _free_floor(self, site: Site) -> float:
        """Return how far around a site its floor is free for another formation."""
        gaps = (
            math.hypot(site.x - other.x, site.y - other.y) - radius
            for other, radius in self._taken
            if other.floor < site.roof and site.floor < other.roof
        )
        return min(gaps, default=math.inf) - self._gap

    def _add(
        self,
        site: Site,
        radius: float,
        low: float,
        high: float,
        shaper: Shaper,
        is_bare: bool = False,
    ) -> None:
        """Add a formation that lies within `radius` of the site, between heights over its floor."""
        reach = math.ceil(radius) + _SKIRT
        planes, rows, columns = self.rock.shape
        spans = (
            (math.floor(site.floor + low) - 1, math.ceil(site.floor + high) + _SKIRT, planes),
            (site.y - reach, site.y + reach + 1, rows),
            (site.x - reach, site.x + reach + 1, columns),
        )
        at = tuple(slice(max(first, 0), min(end, count)) for first, end, count in spans)
        z, y, x = (
            np.arange(part.start, part.stop, dtype=np.float32) - np.float32(centre)
            for part, centre in zip(at, (site.floor, site.y, site.x), strict=True)
        )
        distance = shaper(x, y[:, None], z[:, None, None])
        if is_bare:  # What buries a part of it stays as it is.
            before = np.minimum(self._air[at], self.rock[at])
            self.bare[at] |= (distance < 1) & (distance < before - 0.1)
        np.minimum(self.rock[at], distance, out=self.rock[at])


_ROOTED = np.float32(9)  # for a spire that has no tip


def _slab(
    halves: tuple[float, float, float],
    heading: float,
    lean: float,
    shift: float,
    x: Floats,
    y: Floats,
    z: Floats,
) -> Floats:
    """Return the distance from a skewed box that lies `shift` along its heading, and leans."""
    (length, width, thickness), cosine, sine = halves, math.cos(heading), math.sin(heading)
    along, across, z = x * cosine + y * sine - shift, y * cosine - x * sine, z - thickness * 0.5
    along, z = along * math.cos(lean) - z * math.sin(lean), z + along * math.sin(lean)
    sides = np.maximum(np.abs(along) - length, np.abs(across + along * 0.2) - width)
    return np.asarray(np.maximum(sides, np.abs(z + across * 0.2) - thickness))


def _spire(x: Floats, y: Floats, radius: Floats, from_tip: Floats | np.float32) -> Floats:
    """Return the distance from an upright solid of revolution, which ends where `from_tip` is 0."""
    return np.asarray(np.hypot(x, y) - np.minimum(np.where(from_tip > 0, radius, 0), from_tip))
