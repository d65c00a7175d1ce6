"""The top of the Karst tab: getting about, the edit layers and the choice of stage."""

from typing import Any

import bpy

from ..operators.base import KarstOperator
from ..scene.properties.session import session_of
from ..scene.properties.walk_settings import aids_of
from ..scene.roots import find_root, is_read_only, roots_in
from ..scene.state import state
from .layers_panel import draw_layers
from .panel_base import KarstPanel, draw_properties, paragraph


class KARST_OT_dismiss_notices(KarstOperator):
    """Clear these messages"""

    bl_label = "Dismiss"
    bl_options = {"INTERNAL"}

    def run(self, context: bpy.types.Context) -> None:
        state.notices.clear()


class KARST_PT_get_about(bpy.types.Panel):
    bl_label = "Go To"
    bl_description = "Go to a place, and choose how the view shows and flies"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"

    def draw(self, context: bpy.types.Context) -> None:
        layout: Any = self.layout
        column = layout.column(align=True)
        for name in ("go_to_ground", "go_to_layer", "go_to_entrance"):
            column.operator(f"karst.{name}")
        column = layout.column(align=True)
        column.operator("karst.copy_viewpoint", icon="COPYDOWN")
        column.operator("karst.go_to_viewpoint", icon="PASTEDOWN")
        layout.prop(session_of(context), "fly_speed", text="Fly Speed")
        draw_properties(layout, aids_of(context), "head_lamp", "show_figure")


class KARST_PT_main(KarstPanel):
    bl_label = "Karst"

    def draw(self, context: bpy.types.Context) -> None:
        layout: Any = self.layout
        assert context.scene
        if state.notices:
            box = layout.box()
            for notice in state.notices:
                paragraph(context, box, f"{notice}.")
            box.operator("karst.dismiss_notices", icon="ERROR")
        root = find_root(context)
        if not root:
            draw_new_terrain(layout.column(align=True))
            if roots_in(context.scene):
                paragraph(context, layout, "Select a terrain to work on it.")
            return
        _draw_views(context, layout.column(align=True))
        if is_read_only(root):
            paragraph(context, layout, "This terrain is linked from another file, and read-only.")
        layers = layout.column()
        layers.enabled = not is_read_only(root)
        draw_layers(context, layers, root)
        tabs = layout.row(align=True)
        tabs.scale_y = 1.3
        tabs.prop(session_of(context), "stage", expand=True)


def draw_new_terrain(layout: Any) -> None:
    layout.operator("karst.choose_scene", icon="RNDCURVE")
    layout.operator("karst.choose_heightmap", text="Import Heightmap", icon="IMAGE_DATA")
    layout.operator("karst.terrain_from_mesh", icon="MESH_GRID")


def _draw_views(context: bpy.types.Context, layout: Any) -> None:
    row = layout.row(align=True)
    row.operator("karst.fly", text="Fly").walk = False
    row.operator("karst.fly", text="Walk").walk = True
    row.popover(KARST_PT_get_about.__name__)
    row = layout.row(align=True)
    row.prop(aids_of(context), "show_caves", toggle=True)
    row.prop(session_of(context), "show_overlay", toggle=True)
    row.prop(session_of(context), "show_inspector", toggle=True)
