"""The settings for renders, and Bake for Shot."""

from typing import Any

import bpy

from ..scene.rendering.outdated_bake import why_outdated
from ..scene.roots import settings_of
from ..scene.runtime.terrain import loaded_terrain
from ..scene.storage.stored_bake import stored_bake
from .base import TerrainPanel, paragraph


class KARST_PT_render(TerrainPanel):
    bl_label = "Render"
    bl_options = {"DEFAULT_CLOSED"}
    stages = ("EXPORT",)

    def draw_for(self, context: bpy.types.Context, layout: Any, root: bpy.types.Object) -> None:
        for name in ("render_plan", "facet_size"):
            layout.prop(settings_of(root), name)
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
