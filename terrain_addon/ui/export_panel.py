"""The export's saved settings."""

from typing import Any

import bpy

from ..operators.export_settings import draw_options, saved_settings
from .base import TerrainPanel


class KARST_PT_export(TerrainPanel):
    bl_label = "Export"
    stages = ("EXPORT",)
    needs_editable = False

    def draw_for(self, context: bpy.types.Context, layout: Any, root: bpy.types.Object) -> None:
        settings = saved_settings(root)
        layout.prop(settings, "directory", text="", placeholder="Folder")
        draw_options(layout.column(), settings)
        layout.operator("karst.export", text="Export...", icon="EXPORT").use_saved = True
        layout.operator("karst.convert_to_mesh", icon="OUTLINER_OB_MESH")
