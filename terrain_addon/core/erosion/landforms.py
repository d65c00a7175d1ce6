"""The large shapes that long erosion gives: ridges along the rock's grain, and trunk valleys.

The valleys are cut into ground that keeps its height as seen from afar. Left at that, each basin of
the old ground would stay a bowl, and each summit a cone. So the ground is first reshaped on a
coarse grid. Maps are as in `sample_grid`.
"""

import math

import numpy as np

from ..arrays import Bools, Floats
from ..sources.noise import smoothstep
from .erosion_settings import ErosionSettings
from .routing import route
from .sample_grid import SampleGrid, blurred, interpolated, random_map, steepness
from .slopes import collapsed

_GRAIN_REACH = 2.6  # valley sizes to each side, along which summits join into a ridge
_FILLED = 0.25  # the share of a basin's depth that is filled, while the rest is cut from its rim
_DEEP_BASIN = 0.6, 0.45  # shares of all the relief, from which a basin is a crater that stays shut


def landform_change(
    ground: Floats, grid: SampleGrid, fixed: Bools, settings: ErosionSettings
) -> Floats:
    """The metres to add to the ground. It fades out towards the `fixed` samples."""
    free = smoothstep(blurred((~fixed).astype(np.float32), 2), 0.6, 1)
    free *= min(settings.age / 0.6, 1) ** 2
    ridged = ground + _along_grain(ground, grid, settings) * free
    return ridged - ground - _trunk_valleys(ridged, grid, fixed, settings) * free


def _along_grain(ground: Floats, grid: SampleGrid, settings: ErosionSettings) -> Floats:
    """The change that raises saddles and lowers summits along the way that ridges mostly run."""
    cells = min(settings.valley_size / grid.cell, max(grid.shape) / 14)
    north, east = np.gradient(blurred(ground, cells * 0.5))
    across = 0.5 * math.atan2(2 * (east * north).sum(), (east * east - north * north).sum())
    strike = grid.noise(12 * cells * grid.cell, settings.seed_for(28)) * 0.9 + across
    row, column = np.indices(grid.shape, np.float32)
    steps = np.linspace(-1, 1, 9, dtype=np.float32)[:, None, None] * (_GRAIN_REACH * cells)
    # Ground that bends alike both ways, as a lone cone or a crater does, keeps most of its height.
    means = [
        interpolated(ground, column + np.cos(angle) * steps, row + np.sin(angle) * steps).mean(0)
        for angle in (strike + math.pi / 2, strike)
    ]
    change: Floats = (means[0] - ground) * 0.8 - (means[1] - ground) * 0.6
    return np.clip(change, ground.min() - ground, ground.max() - ground)


def _trunk_valleys(
    ground: Floats, grid: SampleGrid, fixed: Bools, settings: ErosionSettings
) -> Floats:
    """The depth of the wide valleys by which basins drain through their lowest passes."""
    drainage = route(ground, fixed, random_map(grid.shape, settings.seed_for(29)) + 0.4)
    heights, receiver = ground.ravel(), drainage.receiver
    brim = heights.copy()
    for wave in reversed(drainage.waves):
        brim[wave] = np.maximum(heights[wave], brim[receiver[wave]])
    bed = heights + (brim - heights) * _FILLED
    for wave in drainage.waves:
        np.minimum.at(bed, receiver[wave], bed[wave])
    is_cut = (bed < heights).reshape(grid.shape)
    side = np.full_like(ground, float(steepness(ground, 1).mean()) * 1.3)
    floors = np.where(is_cut, bed.reshape(grid.shape), ground.max())
    depths = np.maximum(ground - collapsed(floors, side, max(grid.shape) // 4), 0)
    deepest = (brim - heights).max(keepdims=True) / (np.ptp(ground) + 1e-6)
    return blurred(depths, 1) * smoothstep(deepest, *_DEEP_BASIN)
