"""How much sky the scenery sees, so that an engine can keep it from glowing in a dark cave."""

import numpy as np

from ....core.arrays import Floats, Ints
from ....core.lattice import UNIT
from ....core.materials.sky_view import sky_view_at
from ..snapshot import TerrainSnapshot

SKY_STEPS = 4  # An engine dims a whole batch, so each step near a cave's mouth costs a draw call.


def sky_steps(terrain: TerrainSnapshot, points: Floats) -> Ints:
    """Return 0 deep in a cave and `SKY_STEPS` in the open, at (n, 3) metres in the root's space."""
    units = np.rint(points * (UNIT / terrain.local_voxel)).astype(np.int32)
    return np.rint(sky_view_at(terrain.field, units) * SKY_STEPS).astype(np.int64)


def sheltered_objects(terrain: TerrainSnapshot, samples: dict[str, Floats]) -> dict[str, float]:
    """Return the share of the sky that each object sees, and leave out those that see it all.

    `samples` has (n, 3) vertices of each, in the world's metres. The brightest one counts.
    """
    back, shares = np.linalg.inv(terrain.matrix), {}
    x0, y0, x1, y1 = np.multiply(terrain.field.lattice.rect, terrain.local_voxel)
    for name, vertices in samples.items():
        points = vertices @ back[:3, :3].T + back[:3, 3]
        is_inside = ((points[:, :2] >= (x0, y0)) & (points[:, :2] <= (x1, y1))).all()
        if is_inside and (steps := int(sky_steps(terrain, points).max())) < SKY_STEPS:
            shares[name] = steps / SKY_STEPS
    return shares
