"""Convert to Mesh."""

import bpy

from ..scene.convert_to_mesh import convert_to_mesh
from ..scene.roots import active_root
from .base import KarstOperator


class KARST_OT_convert_to_mesh(KarstOperator):
    """Make an ordinary mesh of the terrain as it is shown, and hide the terrain"""

    bl_label = "Convert to Mesh"
    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: bpy.types.Context) -> None:
        root = active_root(context)
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        made = convert_to_mesh(context, root)
        self.report({"INFO"}, f"Made '{made.name}'. The terrain '{root.name}' is kept, hidden")
