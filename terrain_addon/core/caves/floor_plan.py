"""Natural passages as seen from above. All lengths are in voxels.

Where segments overlap, they are blended here, once for each column of samples. So the passages
that meet at a place have one floor and one outline there, and neither cuts a step in the other.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats
from ..generators.cross_section import STEEPEST_FLOOR
from .passage_types import PassageOutline

RADIUS, HALF_WIDTH, HALF_HEIGHT, CENTRE, SLOT = range(3, 8)
"""A station is a row of x, y and z on the floor, a radius, and then a `PassageOutline`."""

_BLENDED = slice(RADIUS, HALF_WIDTH + len(PassageOutline._fields))
_RUN_ON = 2.0  # A slope goes on this far past its ends, or a ramp would be blended into stairs.
_NOWHERE = np.float32(1e4)


class FloorPlan(NamedTuple):
    """At most one passage for each column of samples. The arrays are float32 [y, x]."""

    covered: Bools  # where there is a passage near. Elsewhere the distances are huge.
    floor: Floats
    from_edge: Floats  # the distance from the nearest segment
    inside: Floats  # the distance from the outline's widest point, negative beyond it
    radius: Floats
    half_width: Floats  # This and the rest are as in `PassageOutline`.
    half_height: Floats
    centre: Floats
    slot: Floats
    ledges: Floats
    meanders: Floats
    scallops: Floats
    dripping: Floats
    breakdown: Floats


def floor_plans(
    segments: Floats, x: Floats, y: Floats, reach: float, apart: float
) -> Iterator[FloorPlan]:
    """Blend (n, 2, ...) segments that have floors over the columns at the 1-D `x` and `y`.

    A segment counts up to `reach` beyond its outline. Floors that are more than `apart` over each
    other are not blended: the further one goes into another plan.
    """
    first = segments[:, 0, : _BLENDED.stop]
    change = (segments[:, 1, : _BLENDED.stop] - first).astype(np.float32)
    x, y = (x - first[:, :1]).astype(np.float32), (y - first[:, 1:2]).astype(np.float32)
    first = first.astype(np.float32)
    # From here on, arrays are [segment, y, x].
    x = x[:, None]
    y = y[:, :, None]
    start = first.T[..., None, None]
    step = change.T[..., None, None]
    run, heading = np.maximum(np.hypot(step[0], step[1]), 1e-6), np.arctan2(step[1], step[0])
    east, north = np.cos(heading), np.sin(heading)
    ahead, left = x * east + y * north, y * east - x * north
    along = np.minimum(np.maximum(ahead, 0), run)
    beyond = ahead - along
    squared = left * left + beyond * beyond
    from_edge = np.sqrt(squared)
    floors = (along + beyond.clip(-_RUN_ON, _RUN_ON)) * (step[2] / run) + start[2]
    along /= run
    near = np.maximum(along * step[HALF_WIDTH] + (start[HALF_WIDTH] + reach) - from_edge, 0)
    # The nearest segment sets the floor, so that every edge lies on it.
    claims = np.square(np.minimum(near, 2) / (squared + 1))

    waiting = claims
    while (covered := (strongest := waiting.max(axis=0)) > 0).any():
        leading = np.where(waiting == strongest, floors, -np.inf).max(axis=0)
        gaps = np.abs(floors - leading)
        shares = (apart - gaps).clip(0, 1)
        floor_weights, own_near = claims * shares, near * shares
        weights = np.square(np.square(own_near))
        sums = np.tensordot(first[:, _BLENDED], weights, (0, 0))
        sums += np.tensordot(change[:, _BLENDED], weights * along, (0, 0))
        rise = (floor_weights * (floors - leading)).sum(axis=0)
        yield FloorPlan(
            covered,
            leading + rise / np.maximum(floor_weights.sum(axis=0), 1e-30),
            np.where(covered, (from_edge + (1 - shares) * reach * 9).min(axis=0), _NOWHERE),
            np.where(covered, own_near.max(axis=0) - reach, -_NOWHERE),
            *np.maximum(sums / np.maximum(weights.sum(axis=0), 1e-30), 1e-3),
        )
        # The round end of a segment further up or down the same ramp is no passage of its own.
        waiting = waiting * (gaps > np.abs(beyond) * STEEPEST_FLOOR + (apart - 1))
