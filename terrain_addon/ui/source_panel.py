"""The landscape's settings."""

from typing import Any

import bpy

from ..scene.roots import settings_of
from .base import TerrainPanel


class KARST_PT_source(TerrainPanel):
    bl_label = "Landscape"

    def draw_for(self, context: bpy.types.Context, layout: Any, root: bpy.types.Object) -> None:
        for name in ("source", "size", "voxel_size", "seed"):
            layout.prop(settings_of(root), name)


classes = (KARST_PT_source,)
