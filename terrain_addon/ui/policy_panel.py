"""The policy's settings."""

from typing import Any

import bpy

from ..scene.roots import settings_of
from .base import TerrainPanel


class KARST_PT_policy(TerrainPanel):
    bl_label = "Level of Detail"

    def draw_for(self, context: bpy.types.Context, layout: Any, root: bpy.types.Object) -> None:
        layout.prop(settings_of(root), "follow")
        if settings_of(root).follow == "OBJECT":
            layout.prop(settings_of(root), "follow_object")
        for name in ("ring_size", "edit_lod", "time_budget", "debug_colors"):
            layout.prop(settings_of(root), name)
        layout.operator("karst.check_seams", icon="CHECKMARK")


classes = (KARST_PT_policy,)
