"""Sculpt: one stroke of a brush."""

import bpy
from bpy.props import CollectionProperty, EnumProperty, FloatProperty, FloatVectorProperty

from ..core.sculpt.stroke import sweep
from ..scene.roots import active_root
from ..scene.terrain import terrain_of
from .base import KarstOperator


class KarstStrokePoint(bpy.types.PropertyGroup):
    location: FloatVectorProperty(  # type: ignore[valid-type]
        name="Location", description="In world space", subtype="TRANSLATION"
    )


class KARST_OT_sculpt(KarstOperator):
    """Sweep a brush through the terrain"""

    bl_idname = "karst.sculpt"
    bl_label = "Sculpt Terrain"
    bl_options = {"REGISTER", "UNDO"}

    brush: EnumProperty(items=[("DIG", "Dig", ""), ("ADD", "Add", "")])  # type: ignore[valid-type]
    radius: FloatProperty(default=4.0)  # type: ignore[valid-type]
    strength: FloatProperty(default=1.0)  # type: ignore[valid-type]
    stroke: CollectionProperty(type=KarstStrokePoint, options={"SKIP_SAVE", "HIDDEN"})  # type: ignore[valid-type]

    def run(self, context: bpy.types.Context) -> None:
        terrain = terrain_of(active_root(context))
        path = terrain.to_local([tuple(point.location) for point in self.stroke])
        with terrain.editing() as field:
            sweep(field, path.tolist(), self.radius, add=self.brush == "ADD")


classes = (KarstStrokePoint, KARST_OT_sculpt)
