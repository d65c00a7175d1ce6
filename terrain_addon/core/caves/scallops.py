"""The pattern of dissolved rock: dishes that meet in crests. All lengths are in voxels."""

from functools import lru_cache
from itertools import product

import numpy as np

from ..arrays import Floats
from ..box import Box
from ..sources.noise import uniform

_PERIOD = 60  # after which the pattern repeats along each axis, so that it is worked out only once
_WIDTHS = 3, 4, 5, 6, 10, 12, 15, 20  # of dishes that divide the period
_DEPTH = 0.3  # of a dish's width, at its very middle


def scallops(box: Box, width: float, seed: int) -> Floats:
    """Return how far the rock is dissolved over `box`, as [z, y, x]. Its mean is 0.

    The larger dishes are about `width` wide, and have smaller ones in them.
    """
    pattern = _pattern(_nearest(width), _nearest(width * 0.45))
    x, y, z = (axis.ravel() for axis in box.axes())
    for axis, samples in enumerate((z + seed * 7 % _PERIOD, y + seed * 23 % _PERIOD, x)):
        pattern = pattern.take(samples % _PERIOD, axis)
    return pattern


def _nearest(width: float) -> int:
    return min(_WIDTHS, key=lambda other: abs(other - width))


@lru_cache(maxsize=4)
def _pattern(*widths: int) -> Floats:
    total = np.sum([_dishes(width) for width in set(widths)], axis=0)
    return np.asarray(total - total.mean())


def _dishes(width: int) -> Floats:
    """Return one period of dishes, each around a random point in its own cell of a grid."""
    count = _PERIOD // width
    points = uniform(3 * count**3, width).reshape(3, count, count, count)
    places = (np.arange(width, dtype=np.float32)[:, None] + 0.5) / width
    nearest = np.full((width, width, width, count**3), np.float32(0.8))  # a squared distance
    for cell in product((-1, 0, 1), repeat=3):
        others = np.roll(points, [-step for step in cell], (1, 2, 3)).reshape(3, -1)
        z, y, x = (np.square(at + step - places) for at, step in zip(others, cell, strict=True))
        np.minimum(nearest, z[:, None, None] + y[:, None] + x, out=nearest)
    cells = nearest.reshape(width, width, width, count, count, count).transpose(3, 0, 4, 1, 5, 2)
    return np.asarray(cells.reshape(_PERIOD, _PERIOD, _PERIOD) * np.float32(-_DEPTH * width))
