"""Boulders and scree."""

import numpy as np

from ..arrays import Floats, Ints
from .prop_mesh import (
    BROKEN_STONE,
    STONE,
    Chance,
    PropMesh,
    around,
    merged,
    mix,
    prop_mesh,
    unit,
    wobble,
)

_DARK, _PALE, _MOSS = (0.075, 0.068, 0.057), (0.24, 0.215, 0.175), (0.07, 0.09, 0.03)
_LICHEN = 0.3, 0.3, 0.2


def tint_for(rock: tuple[float, ...]) -> tuple[float, ...]:
    """Return the factors that give these stones the hue of a rock, and leave them as bright."""
    ratios = np.maximum(rock, 0.01) / _PALE
    return tuple((ratios / ratios.mean()).round(2).tolist())


def boulder(seed: int) -> PropMesh:
    """Make a block about 2 m wide, with worn edges and a third of it under the ground."""
    chance = Chance(seed)
    directions, triangles = _ball(16)
    points = _split(chance, directions, planes=13, sharpness=150)
    points *= chance.uniform((1.1, 0.85, 0.7), (1.5, 1.1, 1.05))
    beds = wobble(chance, points * (0.15, 0.15, 1) + points[:, :1] * 0.2, 0.16)
    ledges = np.tanh(6 * wobble(chance, points * (0.3, 0.3, 1), 0.5))  # where slabs have come off
    cracks = np.exp(-np.square(wobble(chance, points * (1, 1, 0.3), 1.3) / 0.07))
    relief = 0.04 * ledges - 0.06 * cracks + 0.012 * (wobble(chance, points, 0.2) + beds)
    points += directions * relief[:, None] + (0, 0, 0.22)
    colours = mix(_DARK, _PALE, 0.55 + 0.25 * wobble(chance, points, 0.8) + 5 * relief)
    colours = mix(colours, _LICHEN, 1.5 * wobble(chance, points, 0.17) - 0.9 + directions[:, 2] / 2)
    damp = 0.75 - 2.2 * points[:, 2] + 0.6 * wobble(chance, points, 0.4)
    return prop_mesh(points, mix(colours, _MOSS, damp * 0.7), triangles, STONE)


def scree(seed: int) -> PropMesh:
    """Make a patch of sharp stones about 2 m wide, most of them small."""
    chance = Chance(seed)
    directions, triangles = _ball(2)
    stones = []
    for index in range(26):
        size = 0.3 / (1 + index) ** 0.5
        turn = np.linalg.qr(np.eye(3) + chance.normal(0, 0.5, (3, 3)) * (1, 1, 0.6))[0]
        turn *= np.linalg.det(turn)
        shape = _split(chance, directions, planes=7, sharpness=60)
        points = shape * chance.uniform((1, 0.7, 0.4), (1.5, 1, 0.75)) * size @ turn
        points += around(np.array(index * 2.4)) * chance.uniform(0.05, 1) ** 0.5 + (
            0,
            0,
            0.15 * size,
        )
        shade = chance.uniform(0.2, 0.9) + 0.3 * directions[:, 2]
        stones.append(prop_mesh(points, mix(_DARK, _PALE, shade), triangles, BROKEN_STONE))
    return merged(stones)


def _split(chance: Chance, directions: Floats, planes: int, sharpness: float) -> Floats:
    """Return the point along each direction of a block that is bounded by random planes."""
    box = np.concatenate([np.eye(3), -np.eye(3)]) + chance.normal(0, 0.25, (6, 3))
    normals = unit(np.concatenate([box, chance.normal(size=(planes - 6, 3))]))
    nearness = np.maximum(directions @ normals.T, 0) / chance.uniform(0.62, 0.95, planes)
    return np.asarray(directions / np.linalg.norm(nearness, sharpness, axis=1, keepdims=True))


def _ball(cells: int) -> tuple[Floats, Ints]:
    """Return unit directions and triangles: a cube with `cells` along each edge, blown round."""
    u, v = np.mgrid[-cells : cells + 1 : 2, -cells : cells + 1 : 2]
    top = np.stack([u, v, np.full_like(u, cells)], axis=-1)
    faces = [np.roll(face, turn, axis=-1) for face in (top, -top[::-1]) for turn in range(3)]
    points, index = np.unique(np.reshape(faces, (-1, 3)), axis=0, return_inverse=True)
    index = index.reshape(6, cells + 1, cells + 1)
    a, b, c, d = index[:, :-1, :-1], index[:, 1:, :-1], index[:, 1:, 1:], index[:, :-1, 1:]
    return unit(np.tan(points * (np.pi / 4 / cells))), np.stack([a, b, c, a, c, d], axis=-1)
