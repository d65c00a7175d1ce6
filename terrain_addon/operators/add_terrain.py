"""Add Terrain."""

from typing import Any

import bpy

from ..scene.create import new_terrain
from ..scene.properties import declare
from ..scene.properties.source_settings import (
    SOURCES,
    SourceSettings,
)
from ..scene.roots import active_root
from ..scene.viewing.framing import frame_terrain
from .base import KarstOperator

GROUND_SETTINGS = "source", "size", "voxel_size", "seed", "preset"


class GroundOptions:
    source = declare.choice("Source", "Where the ground's heights come from", items=SOURCES[:2])
    size = SourceSettings.size
    voxel_size = SourceSettings.voxel_size
    seed = SourceSettings.seed
    preset = SourceSettings.preset


class KARST_OT_add_terrain(GroundOptions, KarstOperator):
    """Add plain ground at the 3D cursor"""

    bl_label = "Add Terrain"
    bl_options = {"REGISTER", "UNDO"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[Any]:
        result = self.execute(context)
        if "FINISHED" in result:  # or the eye would often be under the new ground
            frame_terrain(context, active_root(context))
        return result

    def run(self, context: bpy.types.Context) -> None:
        # A script gets finished meshes. A click gets ground at once, which its view refines.
        is_clicked = self.options.is_invoke or self.options.is_repeat
        has_view = bool(context.region_data) and not bpy.app.background
        with new_terrain(context, rough=is_clicked and has_view) as settings:
            for name in GROUND_SETTINGS:
                setattr(settings, name, getattr(self, name))
