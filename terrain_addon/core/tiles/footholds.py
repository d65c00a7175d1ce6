"""Finds the vertices that decide whether a player gets through a cave.

LOD 0 is the collider, and stays very close to them. Otherwise a slope or a squeeze near the
player's limits could pass Check Walk and stop the player in the engine, or the other way round.
"""

import math

import numpy as np

from ..arrays import Bools, Floats
from .clearance import SHARE_OF_GAP
from .draft import Draft

WALK_ERROR = 0.02  # voxels by which the surface may move at those vertices
_GENTLEST, _STEEPEST = math.radians(20), math.radians(75)  # The players' limits are about 45.
_SQUEEZE = 5.0  # voxels between two walls, or a floor and its roof


def decides_a_walk(draft: Draft) -> Bools:
    """Mark the vertices in caves that lie on a slope or in a squeeze, as (n,)."""
    up = draft.shading[2]
    is_slope = (math.cos(_STEEPEST) < up) & (up < math.cos(_GENTLEST))
    is_squeeze = draft.room < _SQUEEZE * SHARE_OF_GAP
    return np.asarray((is_slope | is_squeeze) & _is_covered(draft.points))


def _is_covered(points: Floats) -> Bools:
    """Mark those of the (3, n) points that lie under the highest of several in their column."""
    whole = np.floor(points[:2])
    on_column = (whole == points[:2]).all(axis=0)
    _, column = np.unique(whole[0].astype(np.float64) * 2.0**24 + whole[1], return_inverse=True)
    tops = np.full(len(column), -np.inf, np.float32)
    np.maximum.at(tops, column[on_column], points[2, on_column])
    return np.asarray((np.bincount(column, on_column) > 1)[column] & (points[2] < tops[column] - 1))
