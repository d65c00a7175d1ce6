"""The kinds of passage that water leaves, as outlines that can be blended.

Every outline is a lobe over a slot. Under the water table a passage widens all round, into a tube.
Above it a stream cuts downward, into a canyon. A tube that is then cut into is a keyhole.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..sources.noise import gradient_noise


class PassageOutline(NamedTuple):
    """A cross-section whose floor is at height 0. Lengths are in radii."""

    half_width: float  # of the lobe
    half_height: float
    centre: float  # the height of the lobe's middle, up to which the slot goes
    slot: float  # its half width
    ledges: float  # how deeply a soft bed is worn back, at most
    meanders: float  # how far the walls wind to each side
    scallops: float  # from 0 to 1, as are the next two: how deeply the rock is dissolved in dishes
    dripping: float  # how readily formations grow
    breakdown: float = 0.0  # how much of the roof has fallen


PASSAGE_TYPES = {
    "TUBE": PassageOutline(1.0, 0.9, 0.66, 0.3, 0.4, 0.14, 1.0, 0.6),
    "CANYON": PassageOutline(0.52, 1.0, 2.7, 0.52, 0.42, 0.26, 0.45, 0.15),
    "KEYHOLE": PassageOutline(1.1, 0.9, 1.65, 0.34, 0.16, 0.14, 0.8, 0.5),
    "BEDDING": PassageOutline(2.3, 0.58, 0.28, 0.3, 0.7, 0.1, 0.4, 0.6, 0.35),
    "CHAMBER": PassageOutline(2.9, 2.5, 0.35, 0.3, 1.0, 0.0, 0.5, 1.0, 1.0),
}
MIXED = "NATURAL"
"""The profile whose type changes along the passage."""

NATURAL_PROFILES = (MIXED, *PASSAGE_TYPES)
NATURAL_ROUGHNESS = 0.7  # unless another is asked for
SHARE_NAMES = tuple(name.lower() for name in PASSAGE_TYPES)[1:]
"""The attributes that hold each type's share at a network's vertices. The rest is tube."""

TALLEST = 1.25
"""The most that bumps multiply the height of an outline's lobe by."""

_OUTLINES = np.array(list(PASSAGE_TYPES.values()))
_STRETCH = 22.0  # radii over which a mixed passage changes its type and comes back


def blended_outlines(shares: Floats) -> Floats:
    """Return (n, 9) rows like a `PassageOutline`, from (n, 4) shares of `SHARE_NAMES`."""
    shares = np.nan_to_num(shares).clip(0, 1)
    shares = shares / np.maximum(shares.sum(axis=1, keepdims=True), 1)
    changes = shares[:, :, None] * (_OUTLINES[1:] - _OUTLINES[0])
    return np.asarray(_OUTLINES[0] + changes.sum(axis=1))


def shares_for(profile: str, plan: Floats, seed: int) -> Floats:
    """Return the (n, 4) shares that a profile has at (n, 2) places on the map, given in radii.

    A mixed passage takes its type from its place, so moving one point leaves the rest alone.
    """
    if profile != MIXED:
        return np.tile([float(profile.lower() == name) for name in SHARE_NAMES], (len(plan), 1))
    x, y = (plan / _STRETCH + 0.31).astype(np.float32).T
    history = gradient_noise(x, y, seed + 17)  # Low is long under water, and high long above it.
    canyon = np.interp(history, (0.24, 0.32), (0, 1))
    keyhole = np.interp(history, (0.02, 0.1), (0, 1)) - canyon
    bedding = np.interp(history, (-0.3, -0.2), (1, 0))
    return np.column_stack((canyon, keyhole, bedding, np.zeros(len(plan))))
