"""A chunk's main mesh and its seam geometry, apart."""

from typing import Literal

import numpy as np

from ..meshing.surface import SEAM, Surface

Parts = Literal["BOTH", "MAIN", "SEAMS"]


def part_of(surface: Surface, parts: Parts) -> Surface:
    """Seam geometry is the transition cells and the fans on a heightmap's border."""
    if parts == "BOTH":
        return surface
    kept = (surface.roles & SEAM != 0) == (parts == "SEAMS")
    triangles = surface.triangles[kept]
    used = np.zeros(len(surface.points), bool)
    used[triangles] = True
    number = np.cumsum(used, dtype=np.int32) - np.int32(1)
    return Surface(
        surface.points[used], surface.normals[used], number[triangles], surface.roles[kept]
    )
