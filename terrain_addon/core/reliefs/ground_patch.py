"""The patch of ground that a handle marks out, with its soft edge.

Saved terrains lie on these numbers: see the rules in `sources.noise`.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..edits.layer import Pose
from ..edits.relief import Bounds
from ..errors import KarstError
from ..sources.noise import smoothstep

_NARROWEST_EDGE = 1e-3
_SIDES = 1e-3, 1e8  # the least and the most, in the root's units


@dataclass(frozen=True)
class GroundPatch:
    """The square from -1 to 1 in the x and y of a pose, or the disc in it, as seen from above."""

    pose: Pose
    is_round: bool
    edge: float  # the share of the way from the rim to the middle over which it fades in

    def __post_init__(self) -> None:
        a, b, _, _, c, d = self.pose[:6]
        if not all(abs(value) < _SIDES[1] for value in self.pose):
            raise KarstError("It is too large, or too far away")
        if not abs(a * d - b * c) > _SIDES[0] * max(abs(a), abs(b), abs(c), abs(d)):
            raise KarstError("It covers no ground: it is scaled to nothing, or stands on its edge")
        if not 0 <= self.edge <= 1:
            raise KarstError("Its Edge must be between 0 and 1")

    def reach(self) -> Bounds:
        a, b, _, x, c, d, _, y = self.pose[:8]
        if self.is_round:
            across, along = math.sqrt(a * a + b * b), math.sqrt(c * c + d * d)
        else:
            across, along = abs(a) + abs(b), abs(c) + abs(d)
        return x - across, y - along, x + across, y + along

    def places(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Return the points' float32 x and y in the pose's own space."""
        a, b, _, middle_x, c, d, _, middle_y = self.pose[:8]
        east, north, area = x - np.float32(middle_x), y - np.float32(middle_y), a * d - b * c
        return east * (d / area) - north * (b / area), north * (a / area) - east * (c / area)

    def weights(self, x: Floats, y: Floats) -> Floats:
        """Return 1 well inside, which eases to 0 at the rim."""
        (u, v), inner = self.places(x, y), 1 - max(self.edge, _NARROWEST_EDGE)
        if self.is_round:
            return smoothstep(np.sqrt(u * u + v * v), 1, inner)
        return smoothstep(np.abs(u), 1, inner) * smoothstep(np.abs(v), 1, inner)
