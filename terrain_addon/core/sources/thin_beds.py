"""The thinner beds within the strata, which make the ledges of caves and cliffs.

They lie parallel to the thick beds that shape the landscape, so a ledge keeps its place in the pile
from one passage to the next, and out on the cliff.
"""

from functools import lru_cache

import numpy as np

from ..arrays import Floats, Ints
from ..box import Box
from .noise import uniform
from .strata import Strata

_PAIRS = 48  # of a soft bed and the hard one that caps it, after which the sequence repeats
_FINE_PAIR, _THINNEST_PAIR = 0.09, 4.0  # of the strata's thickness, and in voxels
_STEPS = 192  # table entries for each pair of the mean thickness


def bedding_over(strata: Strata, box: Box, voxel_size: float) -> Floats:
    """Return each sample's height in the pile of strata, in voxels, as float32 [z, y, x]."""
    x, y, z = box.axes()
    east, north = (a.ravel().astype(np.float32) * voxel_size for a in np.broadcast_arrays(x, y))
    tilt = strata.bedding(east, north, np.zeros_like(east)) / np.float32(voxel_size)
    return np.asarray(tilt.reshape(box.shape[1:]) + z.astype(np.float32))


def fine_pair_of(strata: Strata, voxel_size: float) -> float:
    """Return the mean thickness of the pairs of beds that make ledges, in voxels."""
    return max(strata.thickness * _FINE_PAIR / voxel_size, _THINNEST_PAIR)


def repeats_in_period(strata: Strata, voxel_size: float) -> float:
    """Return how many times the thin beds repeat in one `period` of the thick ones."""
    pairs = len(thin_beds_of(strata).softness) / _STEPS
    return strata.period / (pairs * fine_pair_of(strata, voxel_size) * voxel_size)


class ThinBeds:
    """Pairs of beds of uneven thickness. Each table is read with the result of `places`."""

    def __init__(self, seed: int) -> None:
        sizes, soft_shares, strengths = uniform(3 * _PAIRS, seed + 71).reshape(3, -1)
        steps = ((sizes * sizes * 1.5 + 0.5) * _STEPS).astype(np.intp)
        rise = np.concatenate([np.arange(count) / count for count in steps]).astype(np.float32)
        thickness = (steps / _STEPS).astype(np.float32).repeat(steps)
        soft_share = (soft_shares * 0.3 + 0.3).repeat(steps)
        self.above_foot: Floats = rise * thickness  # in mean thicknesses, as is the next
        self.under_top: Floats = thickness - self.above_foot
        # A soft bed is worn deepest just under its cap, and its foot slopes out.
        notch = np.minimum(rise / soft_share * 1.6, 1) * ((soft_share - rise) * 9 + 1).clip(0, 1)
        self.softness: Floats = notch * (strengths * 0.75 + 0.25).repeat(steps)  # from 0 to 1

    def places(self, bedding: Floats, thickness: float) -> Ints:
        """Return indices into the tables, for pairs that are `thickness` thick on average."""
        places = np.floor(bedding * np.float32(_STEPS / thickness)).astype(np.intp)
        # Wrapping is slow for an index that is many repeats away.
        return np.asarray(places - places.min() // len(self.softness) * len(self.softness))

    def softness_at(self, bedding: Floats, thickness: float) -> Floats:
        """Return how readily the rock wears, from 0 to 1."""
        return self.softness.take(self.places(bedding, thickness), mode="wrap")

    def wear_at(self, bedding: Floats, thickness: float) -> Floats:
        """Return the softness averaged over one voxel, so that a dipping ledge has no teeth."""
        return _averaged(self, round(_STEPS / thickness)).take(
            self.places(bedding, thickness), mode="wrap"
        )


@lru_cache(maxsize=8)
def _averaged(beds: ThinBeds, steps: int) -> Floats:
    """Return the table of softness, with each entry the mean of about `steps` around it."""
    worn = np.minimum(beds.softness * 1.7, 1)
    shifts = range(-(steps // 2), steps // 2 + 1)
    return np.asarray(np.mean([np.roll(worn, shift) for shift in shifts], axis=0))


@lru_cache(maxsize=8)
def thin_beds_of(strata: Strata) -> ThinBeds:
    """Return the thin beds of these strata."""
    return ThinBeds(int(strata.seed))
