"""The Export stage: the export's saved settings, those for renders, and Bake for Shot."""

from typing import Any

import bpy

from ..operators.export_settings import draw_options, saved_settings
from ..scene.rendering.outdated_bake import why_outdated
from ..scene.roots import settings_of
from ..scene.runtime.terrain import loaded_terrain
from ..scene.storage.stored_bake import stored_bake
from .panel_base import TerrainPanel, draw_properties, paragraph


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


class KARST_PT_render(TerrainPanel):
    bl_label = "Render"
    bl_options = {"DEFAULT_CLOSED"}
    stages = ("EXPORT",)

    def draw_for(self, context: bpy.types.Context, layout: Any, root: bpy.types.Object) -> None:
        draw_properties(layout, settings_of(root), "render_plan", "facet_size")
        layout.prop(settings_of(root), "debug_in_renders", text="Debug Colors")
        layout.prop(settings_of(root), "save_meshes")
        layout.operator("karst.bake_shot", icon="RENDER_ANIMATION")
        if bake := stored_bake(root):
            terrain = loaded_terrain(root)
            if terrain and not terrain.policy.shot:
                text = "The bake is not used: the size or the voxel size has changed."
            elif context.scene and (reason := why_outdated(context.scene, root)):
                text = f"{reason}. Bake again."
            else:
                text = f"Baked for frames {bake.first_frame} to {bake.last_frame}."
            paragraph(context, layout, text)
            layout.operator("karst.free_bake", icon="X")
