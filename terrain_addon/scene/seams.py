"""The seam check, on the meshes that are really in the scene."""

import bpy
import numpy as np

from ..core.meshing.check import Faults, find_faults
from ..core.model import rim_of
from .chunk_objects import chunk_objects, is_displaced, mesh_of
from .mesh_data import read_normals, read_positions, read_triangles
from .terrain import terrain_of


def scene_faults(root: bpy.types.Object) -> tuple[Faults, int]:
    """The faults, placed in the root's space, and the number of triangles checked."""
    positions, normals, triangles = [np.zeros((0, 3), np.float32)], [], []
    first = 0
    for obj in chunk_objects(root):
        if obj.mode == "EDIT":
            obj.update_from_editmode()
        mesh = mesh_of(obj)
        points = read_positions(mesh)
        if is_displaced(obj):
            matrix = np.array(obj.matrix_parent_inverse @ obj.matrix_basis, np.float32)
            points = points @ matrix[:3, :3].T + matrix[:3, 3]
        positions.append(points)
        normals.append(read_normals(mesh))
        triangles.append(read_triangles(mesh) + first)
        first += len(points)
    corners = np.concatenate([np.zeros((0, 3), np.int32), *triangles])
    shading = np.concatenate([positions[0], *normals])
    rim = rim_of(terrain_of(root).field)
    return find_faults(np.concatenate(positions), shading, corners, rim), len(corners)
