"""Check Seams."""

from contextlib import suppress

import bpy
from mathutils import Vector

from ..core.errors import KarstError
from ..core.lengths import metres
from ..scene.chunks.chunk_objects import chunk_objects
from ..scene.roots import active_root
from ..scene.runtime.terrain import terrain_of
from ..scene.transforms import world_matrix
from ..scene.viewing.seam_check import scene_faults, show_faults
from ..scene.viewing.views import movable_space
from .base import KarstOperator


class KARST_OT_check_seams(KarstOperator):
    """Check that the terrain's meshes form one closed surface, and go to the first fault"""

    bl_label = "Check Seams"

    def run(self, context: bpy.types.Context) -> None:
        root = active_root(context)
        terrain = terrain_of(root)
        if not terrain.pool.filled and not chunk_objects(root):  # just duplicated or appended
            terrain.show()
        faults, triangles = scene_faults(root)
        terrain.marked_faults = None
        if not triangles:
            raise KarstError("The terrain has no meshes in the scene")
        if faults.first is not None:
            with suppress(KarstError):  # with no view to move, the message still says where
                show_faults(terrain, faults, movable_space(context))
            x, y, z = map(metres, (world_matrix(root) @ Vector(faults.first.tolist()))[:])
            raise KarstError(f"Found {faults}. The first is at ({x:.2f}, {y:.2f}, {z:.2f})")
        self.report({"INFO"}, f"No seams in {triangles:,} triangles")
