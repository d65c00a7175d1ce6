"""Cave systems, their map, and cliffs."""

from typing import Any

import bpy

from ..scene.properties.session import session_of
from .panel_base import TerrainPanel


class KARST_PT_caves(TerrainPanel):
    bl_label = "Caves and Cliffs"
    stages = ("CAVES",)

    def draw_for(self, context: Any, layout: Any, root: bpy.types.Object) -> None:
        column = layout.column(align=True)
        column.operator("karst.generate_caves", icon="FORCE_TURBULENCE")
        row = column.row(align=True)
        row.operator_menu_enum("karst.add_cave_marker", "role", text="Add Marker")
        row.operator("karst.add_cliffs")
        row = column.row(align=True)
        row.use_property_split = False
        row.prop(session_of(context), "show_cave_map", toggle=True, icon="VIEW_ORTHO")
        row.operator("karst.save_cave_map", text="Save Map", icon="IMAGE_DATA")
