"""The policy's settings and pins."""

from typing import Any

import bpy

from ..scene.roots import settings_of
from ..scene.runtime.terrain import loaded_terrain
from ..scene.viewing.freeze import is_frozen
from .panel_base import TerrainPanel, draw_properties, paragraph


class KARST_PT_policy(TerrainPanel):
    bl_label = "Level of Detail"
    bl_options = {"DEFAULT_CLOSED"}
    stages = ("CHECK",)

    def draw_for(self, context: bpy.types.Context, layout: Any, root: bpy.types.Object) -> None:
        settings, terrain = settings_of(root), loaded_terrain(root)
        layout.prop(settings, "follow")
        if settings.follow == "OBJECT":
            layout.prop(settings, "follow_object")
        layout.prop(settings, "ring_size")
        layout.prop(settings, "screen_error")
        layout.prop(settings, "fixed_edit_lod")
        if settings.fixed_edit_lod:
            layout.prop(settings, "edit_lod")
        layout.prop(settings, "time_budget")
        layout.operator("karst.freeze_plan", icon="FREEZE", depress=is_frozen(terrain))
        if terrain and is_frozen(terrain) and terrain.model.plan.settings != terrain.policy:
            paragraph(context, layout, "While frozen, the plan has the viewpoint's settings.")


class KARST_UL_pins(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, pin: Any, icon: Any, owner: Any, name: Any
    ) -> None:
        layout.prop(pin, "name", text="", emboss=False)
        layout.label(text=f"LOD {pin.lod}")
        icon = "PINNED" if pin.enabled else "UNPINNED"
        layout.prop(pin, "enabled", text="", icon=icon, emboss=False)


class KARST_PT_pins(TerrainPanel):
    bl_label = "Pins"
    stages = ("CHECK",)
    bl_parent_id = "KARST_PT_policy"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, context: bpy.types.Context, layout: Any, root: bpy.types.Object) -> None:
        settings, row = settings_of(root), layout.row()
        row.template_list("KARST_UL_pins", "", settings, "pins", settings, "active_pin", rows=2)
        buttons = row.column(align=True)
        buttons.operator("karst.add_pin", text="", icon="ADD")
        buttons.operator("karst.remove_pin", text="", icon="REMOVE")
        if settings.active_pin < len(settings.pins):
            for names in (("lod",), ("x", "y"), ("size_x", "size_y")):
                draw_properties(
                    layout.column(align=True), settings.pins[settings.active_pin], *names
                )
