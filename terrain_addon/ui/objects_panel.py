"""Tunnels and stamps, and what stands on the ground."""

from typing import Any

import bpy

from ..scene.links.family import is_present
from ..scene.roots import settings_of
from .layers_panel import draw_problem
from .panel_base import TerrainPanel


class KARST_PT_shapes(TerrainPanel):
    bl_label = "Tunnels and Stamps"
    stages = ("CAVES",)

    def draw_for(self, context: Any, layout: Any, root: bpy.types.Object) -> None:
        column = layout.column(align=True)
        row = column.row(align=True)
        row.operator("karst.tunnel_from_curve")
        row.operator("karst.remove_debris")
        row = column.row(align=True)
        row.operator("karst.stamp_mesh", text="Carve Mesh").operation = "CARVE"
        row.operator("karst.stamp_mesh", text="Add Mesh").operation = "ADD"


class KARST_PT_ground(TerrainPanel):
    bl_label = "On the Ground"
    bl_options = {"DEFAULT_CLOSED"}
    stages = ("DRESS",)
    needs_editable = False

    def draw_for(self, context: Any, layout: Any, root: bpy.types.Object) -> None:
        layout.operator("karst.drop_to_ground", icon="TRIA_DOWN_BAR")
        layout.operator("karst.add_surface", icon="MESH_GRID")
        for surface in settings_of(root).surfaces:
            if is_present(surface.object):
                box = layout.box()
                box.prop(surface.object, "name", text="", icon="MESH_GRID")
                draw_problem(context, box, root, surface)
                box.prop(surface, "center")
                box.prop(surface, "size")
