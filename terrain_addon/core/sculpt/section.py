"""The face that a section plane cuts through the rock."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..field.field import Field
from ..lattice import UNIT

SIDE = 192  # samples along each side of the face
_RANGE = 8 * UNIT


class Window(NamedTuple):
    """A square of lattice lines along the two axes that the plane spans."""

    across: int  # the third axis
    first: tuple[int, int]
    step: int


class Face(NamedTuple):
    corners: Floats  # (4, 3) voxels, in a loop, at the first and last samples
    values: Floats  # [v, u] from -1 in rock to 1 in air


def window_around(plane: Floats, centre: Floats, reach: float) -> Window:
    """In voxels. It moves by jumps, so that most changes of view need no new face."""
    across = int(np.abs(plane[:3]).argmax())
    step = 1 << max(0, math.ceil(math.log2(max(reach, 1) * 2 / SIDE)))
    jump = 16 * step
    u, v = (round(at / jump) * jump - SIDE // 2 * step for at in np.delete(centre, across))
    return Window(across, (u, v), step)


def face_of(field: Field, plane: Floats, window: Window) -> Face:
    """`plane` is (a, b, c, d), with ax + by + cz + d = 0 for voxels on it."""
    u, v = np.meshgrid(*(first + window.step * np.arange(SIDE) for first in window.first))
    a, b, d = np.delete(plane, window.across)
    axes = [u, v]
    axes.insert(window.across, -(a * u + b * v + d) / plane[window.across])
    points = np.stack(axes, axis=-1)
    flat = points.reshape(-1, 3)
    within = (np.abs(flat[:, :2]) <= (field.lattice.half_x, field.lattice.half_y)).all(axis=1)
    samples = np.floor(flat[within]).astype(np.int64)
    share = flat[within, window.across] % 1
    near = np.clip(field.at(*samples.T), -_RANGE, _RANGE)
    if share.any():
        samples[:, window.across] += 1
        near += (np.clip(field.at(*samples.T), -_RANGE, _RANGE) - near) * share
    values = np.ones(len(flat), np.float32)
    values[within] = near / _RANGE
    corners = points[[0, 0, -1, -1], [0, -1, -1, 0]]
    return Face(corners, values.reshape(SIDE, SIDE))
