"""A cave system while it grows: its stations, and the room that they take up."""

import heapq
import math
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from .passage_types import PASSAGE_TYPES, SHARE_NAMES, TALLEST
from .rock_mass import RockMass

_BULGE = 1.25  # of a passage's half width: how far its walls commonly go
_SPLAY = 0.52  # Passages may overlap where they are this share of their walk apart, or more.
_ALONGSIDE = math.cos(math.radians(35))  # between two edges from one station, seen from above
_NEIGHBOURHOOD = 9.0  # passage sizes of walking, beyond which two stations may not overlap


class Bore(NamedTuple):
    """The type and the size of a passage at one station."""

    kind: str
    factor: float  # of the ordinary radius
    half_width: float  # in metres, with room for bumps, as is the next
    height: float

    @classmethod
    def of(cls, kind: str, factor: float, size: float) -> "Bore":
        outline, radius = PASSAGE_TYPES[kind], factor * size / 2
        half_width = (outline.half_width * _BULGE + 0.1) * radius
        return cls(
            kind, factor, half_width, (outline.centre + outline.half_height * TALLEST) * radius
        )


class CaveNetwork(NamedTuple):
    """A grown system, in metres of the root's space. Vertex 0 is the entrance."""

    vertices: Floats  # (n, 3), on the floor
    edges: Ints  # (m, 2)
    radii: Floats  # (n,), as factors of the ordinary radius
    shares: Floats  # (n, 4), in the order of SHARE_NAMES
    entrances: list[int]
    shortfalls: list[str]  # what was asked for and did not fit, such as "2 of 5 chambers"


class Survey:
    """Stations joined by edges. The rock's older hollows come first, as stations without edges."""

    def __init__(self, rock: RockMass, size: float) -> None:
        self.rock, self.size = rock, size
        self.first = self.count = len(rock.hollows)
        self._table = np.zeros((5, self.count + 256))  # x, y, z, half width and height
        self._table[:3, : self.count] = (rock.hollows - (0, 0, rock.wall / 2)).T
        self._table[3:, : self.count] = [[rock.wall / 2], [rock.wall]]
        self.bores: dict[int, Bore] = {}
        self.joined: dict[int, dict[int, float]] = {}  # each station's neighbours, and how far
        self.sealed: set[int] = set()  # stations of entrances and shafts, where nothing may branch
        self.length = 0.0

    @property
    def points(self) -> Floats:
        """The (n, 3) stations."""
        return self._table[:3, : self.count].T

    def add(self, point: Floats, bore: Bore, after: int | None) -> int:
        """Add a station, joined to the station `after`, and return its index."""
        if self.count == self._table.shape[1]:
            self._table = np.hstack((self._table, self._table))
        new, self.count = self.count, self.count + 1
        self._table[:3, new], self.joined[new] = point, {}
        self.resize(new, bore)
        if after is not None:
            self.join(after, new)
        return new

    def resize(self, station: int, bore: Bore) -> None:
        self.bores[station], self._table[3:, station] = bore, bore[2:]

    def join(self, a: int, b: int) -> None:
        self.joined[a][b] = self.joined[b][a] = math.dist(self._table[:3, a], self._table[:3, b])
        self.length += self.joined[a][b]

    def cut_back(self, count: int) -> None:
        """Remove the newest stations, so that `count` are left."""
        while self.count > count:
            self.count -= 1
            for other, length in self.joined.pop(self.count).items():
                del self.joined[other][self.count]
                self.length -= length
            del self.bores[self.count]
            self.sealed.discard(self.count)

    def walks_from(self, start: int) -> dict[int, float]:
        """Return the distance on foot to each station nearby."""
        walks: dict[int, float] = {}
        queue = [(0.0, start)]
        while queue and queue[0][0] < _NEIGHBOURHOOD * self.size:
            walked, station = heapq.heappop(queue)
            if station not in walks:
                walks[station] = walked
                for other, length in self.joined[station].items():
                    heapq.heappush(queue, (walked + length, other))
        return walks

    def is_clear(self, points: Floats, bore: Bore, *ends: int) -> Bools:
        """Tell which of (n, 3) floor points leave a wall to every other passage.

        Each point is to be joined straight to the stations `ends`. The passages around those may
        overlap it, as long as they lead away from it.
        """
        table, wall = self._table[:, : self.count], self.rock.wall
        reach = np.ptp(points[:, :2], axis=0).sum() + bore.half_width + wall
        apart = np.maximum(np.abs(table[0] - points[0, 0]), np.abs(table[1] - points[0, 1]))
        (near,) = (apart < table[3] + reach).nonzero()
        x, y, z = table[:3, None, near] - points.T[:, :, None]
        half_widths, heights = table[3:, near]
        squared = x * x + y * y
        touching = squared < np.square(half_widths + (bore.half_width + wall))
        touching &= (z < bore.height + wall) & (z > -wall - heights)
        for end in ends:
            walks = self.walks_from(end)
            walked = np.array([walks.get(station, math.inf) for station in near.tolist()])
            walked = walked + np.linalg.norm(points - table[:3, end], axis=1)[:, None]
            touching &= squared + z * z < np.square(walked * _SPLAY)
        clear: Bools = ~touching.any(axis=1)
        for end in ends:
            clear &= ~self._doubles_back(points, end)
        return clear

    def _doubles_back(self, points: Floats, end: int) -> Bools:
        """Tell which edges from a station would run over or under one that it has already.

        The two would share a floor, which would bury the lower one. Shafts have no floor.
        """
        here = self._table[:2, end]
        new, old = points[:, :2] - here, self._table[:2, list(self.joined[end])].T - here
        runs = np.hypot(*new.T)[:, None], np.hypot(*old.T)
        have_floors = np.minimum(*runs) > 0.4 * self.size
        return np.asarray(
            ((new @ old.T > _ALONGSIDE * runs[0] * runs[1]) & have_floors).any(axis=1)
        )

    def fits(self, points: Floats, bore: Bore, *ends: int) -> Bools:
        """Tell which floor points are clear, allowed, and under a sound roof."""
        fitting = points[:, 2] <= self.rock.highest_floor(points, *bore[2:])
        fitting &= self.rock.allows(points, *bore[2:])
        return fitting & self.is_clear(points, bore, *ends) if fitting.any() else fitting

    def network(self, entrances: list[int], shortfalls: list[str]) -> CaveNetwork:
        """Return the system as it stands."""
        edges = np.array([(a, b) for a, others in self.joined.items() for b in others if a < b])
        bores = self.bores.values()
        shares = [[bore.kind.lower() == name for name in SHARE_NAMES] for bore in bores]
        return CaveNetwork(
            self.points[self.first :].copy(),
            edges - self.first,
            np.array([bore.factor for bore in bores]),
            np.array(shares, float),
            [station - self.first for station in entrances],
            shortfalls,
        )
