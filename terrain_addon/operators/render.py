"""Bake for Shot, and its undoing."""

import bpy

from ..scene.properties import declare
from ..scene.rendering.bake import bake_shot, free_bake
from ..scene.roots import active_root
from ..scene.runtime.terrain import terrain_of
from .base import KarstOperator


class KARST_OT_bake_shot(KarstOperator):
    """Fix one plan for the camera's whole path, so that nothing pops and the file renders \
without Karst"""

    bl_label = "Bake for Shot"
    bl_options = {"UNDO"}

    frame_start = declare.integer("Start", "The first frame. Left out, the scene's", once=True)
    frame_end = declare.integer("End", "The last frame. Left out, the scene's", once=True)

    def run(self, context: bpy.types.Context) -> None:
        root, scene = active_root(context), context.scene
        assert scene
        first, last = (
            getattr(self if self.given(name) else scene, name)
            for name in ("frame_start", "frame_end")
        )
        bake_shot(scene, root, first, last)
        chunks = terrain_of(root).model.chunks.values()
        triangles = sum(chunk.triangle_count for chunk in chunks)
        self.report({"INFO"}, f"Baked frames {first} to {last}: {triangles:,} triangles")


class KARST_OT_free_bake(KarstOperator):
    """Let the plan follow the view and the render camera again"""

    bl_label = "Free Bake"
    bl_options = {"UNDO"}

    def run(self, context: bpy.types.Context) -> None:
        free_bake(active_root(context))
