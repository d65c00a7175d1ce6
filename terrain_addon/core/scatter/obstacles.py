"""What scatter keeps out of: roads, water, and the player's way into and through caves."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import numpy as np

from ..arrays import Bools, Floats
from ..caves.way import in_players_way
from ..earthworks.nearness import BoundedStrips, RoadsAndWater
from ..earthworks.strips import STRIP
from ..generators.tunnel import Tunnel
from .pattern import Area

WATER_MARGIN = 0.3
"""The share of its radius by which a model keeps from water, which a tree may lean over."""

CLEARING = 0.75
"""The share of its height by which an outdoor model keeps away from a cave's mouth."""

_UPRIGHT = 4.0  # Height counts this many times over there, so that trees stay on a thin roof.
_ALONG = 0.0, 0.5, 1.0  # the shares of a model's height at which it is tested


@dataclass(frozen=True, eq=False)
class Obstacles:
    """Points and lengths are in the root's units. Each test takes n models as plumb columns:

    `feet` are (n, 3), and `rises` and `radii` are (n,). A model that hangs has a negative rise.
    """

    earthworks: RoadsAndWater = field(default_factory=lambda: RoadsAndWater(1.0))
    passages: Sequence[Tunnel] = ()  # the hollow ones, natural or not

    @cached_property
    def areas(self) -> dict[str, Area]:
        """The voxels that each obstacle lies in, by its digest."""
        areas: dict[str, Area] = {each.digest: each.bounds.rect for each in self.passages}
        for lake in self.earthworks.lakes:
            areas |= lake.squares
        for course in self.earthworks.courses:
            if len(strips := np.concatenate([course.paved, course.water])):
                places, margin = strips["place"], strips["half_width"].max()
                x0, y0 = (places.min(axis=(0, 1)) - margin).tolist()
                x1, y1 = (places.max(axis=(0, 1)) + margin).tolist()
                areas[course.digest] = x0, y0, x1, y1
        return areas

    def changed_since(self, old: "Obstacles") -> list[Area]:
        both = old.areas | self.areas
        return [both[digest] for digest in sorted(old.areas.keys() ^ self.areas.keys())]

    def on_road(self, feet: Floats, rises: Floats, radii: Floats) -> Bools:
        """Find the models that touch a road, or that would grow through a bridge."""
        if not any(len(course.paved) for course in self.earthworks.courses):
            return np.zeros(len(feet), bool)
        reach = np.maximum(radii, np.outer(np.sign(_ALONG), abs(rises) / 4)) + 1e-3
        distances = self.earthworks.road_distance(_along(feet, rises), 2 * reach.max())
        return np.asarray((distances.reshape(reach.shape) < reach).any(axis=0))

    def in_water(self, feet: Floats, radii: Floats) -> Bools:
        reach = radii * WATER_MARGIN + 1e-3
        wet = self.earthworks.water_distance(feet, 2 * float(reach.max())) < reach
        # A lake knows its water at samples, and the one nearest to a steep bank may be in rock.
        for lake, corner in product(self.earthworks.lakes, product((-0.5, 0.5), (-0.5, 0.5), [0])):
            wet |= lake.flood.holds(feet.astype(float) / self.earthworks.voxel_size + corner)
        return wet

    def in_way(self, feet: Floats, rises: Floats, radii: Floats) -> Bools:
        """Find the models in the player's way, each taken as a cone."""
        size = self.earthworks.voxel_size
        balls = np.outer(1 - 0.8 * np.array(_ALONG), radii)
        found = in_players_way(self.passages, _along(feet, rises) / size, balls.ravel() / size)
        return np.asarray(found.reshape(balls.shape).any(axis=0))

    def hides_mouth(self, feet: Floats, rises: Floats, radii: Floats) -> Bools:
        """Find the outdoor models that stand near a passage, and about as low as its floor."""
        size = self.earthworks.voxel_size
        reach = np.maximum(radii, rises * CLEARING) / size
        points = feet * np.array((1, 1, _UPRIGHT)) / size
        return np.asarray(self._floors.distance(points, float(reach.max())) < reach)

    @cached_property
    def _floors(self) -> BoundedStrips:
        """The passages as strips, from well under their floors up to a quarter of their height."""
        parts = []
        for skeleton in (each.skeleton for each in self.passages if each.skeleton):
            points, half_widths, half_heights = (a[skeleton.edges] for a in skeleton[:3])
            strips = np.zeros(len(points), STRIP)
            strips["place"], strips["half_width"] = points[..., :2], half_widths
            strips["height"] = (points[..., 2] - half_heights / 2) * _UPRIGHT
            strips["crown"] = -2.5 * half_heights * _UPRIGHT
            parts.append(strips)
        return BoundedStrips(parts)


NO_OBSTACLES = Obstacles()


def _along(feet: Floats, rises: Floats) -> Floats:
    return np.concatenate([feet + np.outer(rises, (0, 0, share)) for share in _ALONG])
