"""Check Seams."""

import bpy
from mathutils import Vector

from ..core.errors import KarstError
from ..scene.roots import active_root
from ..scene.seams import scene_faults
from .base import KarstOperator


class KARST_OT_check_seams(KarstOperator):
    """Check that the terrain's meshes in the scene form one closed surface"""

    bl_idname = "karst.check_seams"
    bl_label = "Check Seams"

    def run(self, context: bpy.types.Context) -> None:
        root = active_root(context)
        faults, triangles = scene_faults(root)
        if not triangles:
            raise KarstError("The terrain has no meshes in the scene")
        if faults.first is not None:
            x, y, z = root.matrix_world @ Vector(faults.first.tolist())
            raise KarstError(f"Found {faults}. The first is at ({x:.2f}, {y:.2f}, {z:.2f})")
        self.report({"INFO"}, f"No seams in {triangles:,} triangles")


classes = (KARST_OT_check_seams,)
