"""The landscape's settings."""

from typing import Any

import bpy

from ..scene.properties.source_settings import HEIGHTMAP_SETTINGS, NOISE_SETTINGS
from ..scene.roots import settings_of
from .main_panel import draw_new_terrain
from .panel_base import TerrainPanel, draw_properties, section

_STRATA_SETTINGS = ("strata_thickness", "strata_dip", "strata_direction", "strata_seed")


class KARST_PT_source(TerrainPanel):
    bl_label = "Landscape"
    bl_options = {"DEFAULT_CLOSED"}
    stages = ("LAND",)

    def draw_for(self, context: bpy.types.Context, layout: Any, root: bpy.types.Object) -> None:
        settings = settings_of(root)
        draw_properties(layout.column(), settings, "source", "size", "voxel_size")
        if settings.source == "NOISE":
            draw_properties(layout.column(), settings, *NOISE_SETTINGS)
        elif settings.source == "HEIGHTMAP" and settings.heightmap:
            names = [name for name in HEIGHTMAP_SETTINGS if name != "seed" or settings.detail]
            draw_properties(layout.column(), settings, *names)
            layout.label(text=str(settings.heightmap.get("source", "")), icon="IMAGE_DATA")
        text = "Replace Heightmap" if settings.heightmap else "Use a Heightmap"
        layout.operator("karst.choose_heightmap", text=text, icon="FILEBROWSER").replace = True
        if body := section(layout, "strata", "Strata"):
            draw_properties(body.column(), settings, *_STRATA_SETTINGS)
        if body := section(layout, "another_terrain", "Another Terrain"):
            draw_new_terrain(body.column(align=True))
