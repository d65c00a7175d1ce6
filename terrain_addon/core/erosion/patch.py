"""Erode a small patch of ground, for a brush."""

import math

import numpy as np

from ..arrays import Floats
from ..errors import KarstError
from ..sources.noise import smoothstep
from .erosion_settings import ErosionSettings
from .routing import nearby_area, steepest_receivers
from .sample_grid import doubled, random_map, smoothed
from .slopes import furrow_map, with_scree

_COARSEST = 48  # a patch wider than this many samples is also eroded on a coarser grid


def erode_patch(
    heights: Floats, cell: float, settings: ErosionSettings, first: tuple[int, int] = (0, 0)
) -> Floats:
    """The (rows, columns) `heights` after one dab at full strength, as float32.

    `cell` is in the unit of the heights. `first` is the patch's first row and column in the world,
    so that overlapping dabs deepen the same gullies. A wider patch gets wider gullies too. Of the
    settings, the seed, gullies, sediment and scree angle count. The caller fades the change out
    towards the rim.
    """
    if heights.ndim != 2 or not np.isfinite(heights).all() or not 0 < cell < math.inf:
        raise KarstError("Eroding needs a grid of finite heights, and a cell of more than zero")
    heights = heights.astype(np.float32)
    if min(heights.shape) < 3:
        return heights
    worn = heights + _washed(heights, cell, settings, first)
    repose = math.tan(settings.scree_angle) * cell
    supply = np.full_like(worn, 0.3 * cell)
    worn += with_scree(worn, supply, repose, 3) - supply
    return np.clip(worn, heights.min(), heights.max())


def _washed(
    heights: Floats, cell: float, settings: ErosionSettings, first: tuple[int, int]
) -> Floats:
    """The change that runoff makes on this grid and on all coarser ones."""
    broad = smoothed(heights, 2)
    north, east = np.gradient(broad)
    fall = np.sqrt(north * north + east * east)
    seed = settings.seed_for(40)
    # Water is routed over furrows that are not there yet, so that it gathers on an even slope.
    furrowed = heights + furrow_map(east, north, seed, first) * fall * 2
    receiver = steepest_receivers(furrowed, random_map(heights.shape, seed, first) + 0.8)
    area = nearby_area(receiver, 4).reshape(heights.shape)
    # A bed is cut towards the ground downstream and never past it, so dabs dig no pit.
    drop = np.maximum(heights - heights.take(receiver[receiver]).reshape(heights.shape), 0)
    cut = smoothed(drop * smoothstep(area, 4, 50)) * (0.1 + 0.4 * settings.gullies)
    hollow = np.maximum(broad - heights, 0) * smoothstep(fall / cell, 0.3, 0.05)
    change: Floats = hollow * settings.sediment - cut
    if min(heights.shape) > _COARSEST:
        # The coarse samples are the world's even ones, wherever the patch starts.
        row, column = first[0] % 2, first[1] % 2
        padded = np.pad(broad, ((row, 1), (column, 1)), "edge")
        coarse = _washed(padded[::2, ::2], 2 * cell, settings, (first[0] // 2, first[1] // 2))
        shape = heights.shape[0] + row, heights.shape[1] + column
        change += smoothed(doubled(coarse, shape)[row:, column:]) * 0.8
    return change
