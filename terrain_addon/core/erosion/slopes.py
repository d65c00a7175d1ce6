"""What happens on hillsides: gullies, rockfall and creep. Each looks only a few cells away.

Maps are as in `sample_grid`, with heights in metres.
"""

import numpy as np

from ..arrays import Floats
from ..sources.noise import BLOCK
from .close_detail import furrows
from .routing import nearby_area, steepest_receivers
from .sample_grid import random_map, smoothed

GULLY_DOUBLINGS = 4  # a gully gathers its water from up to 2 ** this many cells uphill


def furrow_map(east: Floats, north: Floats, seed: int, first: tuple[int, int]) -> Floats:
    """Creases a few cells apart that run along the slope (`east`, `north`), around zero."""
    row, column = np.indices(east.shape, np.float32)
    flat = [a.ravel() for a in ((column + first[1]) / 5, (row + first[0]) / 5, east, north)]
    creases = np.empty(east.size, np.float32)
    for start in range(0, east.size, BLOCK):
        x, y, dx, dy = (values[start : start + BLOCK] for values in flat)
        creases[start : start + BLOCK] = furrows(x, y, dx, dy, seed)
    return creases.reshape(east.shape)


def gullied(
    heights: Floats, strength: Floats, softness: float, seed: int, first: tuple[int, int]
) -> Floats:
    """Furrow the slopes, deepen the furrows that gather runoff, and sharpen the crests.

    `strength` is about a gully's depth, in falls of one cell. `first` is the row and column at
    which the map starts in a larger one, so that its tiles agree.
    """
    broad = smoothed(heights, 2)
    north, east = np.gradient(broad)
    fall = np.sqrt(north * north + east * east)
    depth = np.minimum(fall, smoothed(fall, 2)) * strength
    # Interpolation rounds the crests. Raising what is convex gives their edge back.
    heights = heights + np.maximum(heights - broad, 0) * (1.7 - 1.7 * softness)
    heights += furrow_map(east, north, seed, first) * depth * 0.9
    chance = random_map(heights.shape, seed, first) + 0.8
    area = nearby_area(steepest_receivers(heights, chance), GULLY_DOUBLINGS).reshape(heights.shape)
    area *= area
    cut: Floats = heights - smoothed(area / (area + 1600)) * depth * 0.9
    return cut


def _lowest_drop(heights: Floats) -> Floats:
    """The fall over one cell in the steepest direction, whichever way that points.

    It looks downhill only, so the crest of a ridge counts as steep and a valley's bed does not.
    """
    squares = np.zeros_like(heights)
    for ground, total in ((heights, squares), (heights.T, squares.T)):
        rise, drop = ground[1:] - ground[:-1], np.zeros_like(ground)
        np.maximum(rise, 0, out=drop[1:])
        np.maximum(drop[:-1], -rise, out=drop[:-1])
        total += drop * drop
    return np.sqrt(squares)


def collapsed(heights: Floats, limit: Floats | float, rounds: int) -> Floats:
    """Cut back slopes that fall by more than `limit` metres a cell. Their crests become sharp."""
    for _ in range(rounds):
        heights = heights - np.maximum(_lowest_drop(heights) - limit, 0) * 0.6
    return heights


def with_scree(heights: Floats, supply: Floats, repose: float, rounds: int) -> Floats:
    """The depth of loose rock, once `supply` metres of it have slid to rest on `heights`.

    `repose` is the fall in metres a cell at which it stops. No rock is lost.
    """
    loose = supply.copy()
    for _ in range(rounds):
        surface = heights + loose
        drop = _lowest_drop(surface)
        moving = np.minimum(np.maximum(drop - repose, 0) * 0.4, loose)
        rises = surface[1:] - surface[:-1], (surface[:, 1:] - surface[:, :-1]).T
        falls = np.zeros_like(loose)
        for rise, total in zip(rises, (falls, falls.T), strict=True):
            total[1:] += np.maximum(rise, 0)
            total[:-1] -= np.minimum(rise, 0)
        share = moving / (falls + 1e-12)
        for rise, part, total in zip(rises, (share, share.T), (loose, loose.T), strict=True):
            flux = np.maximum(rise, 0) * part[1:] + np.minimum(rise, 0) * part[:-1]
            total[1:] -= flux
            total[:-1] += flux
    return loose
