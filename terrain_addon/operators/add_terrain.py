"""Add Terrain."""

from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty, IntProperty

from ..scene.create import new_terrain
from ..scene.source import SEED, SIZE, SOURCES, VOXEL_SIZE
from .base import KarstOperator


class KARST_OT_add_terrain(KarstOperator):
    """Add a terrain at the 3D cursor"""

    bl_idname = "karst.add_terrain"
    bl_label = "Add Terrain"
    bl_options = {"REGISTER", "UNDO"}

    source: EnumProperty(  # type: ignore[valid-type]
        name="Source", description="Where the ground's heights come from", items=SOURCES[:2]
    )
    size: FloatProperty(**SIZE)  # type: ignore[valid-type]
    voxel_size: FloatProperty(**VOXEL_SIZE)  # type: ignore[valid-type]
    seed: IntProperty(**SEED)  # type: ignore[valid-type]

    def run(self, context: bpy.types.Context) -> None:
        with new_terrain(context) as settings:
            for name in ("source", "size", "voxel_size", "seed"):
                setattr(settings, name, getattr(self, name))


def _add_menu(menu: Any, context: bpy.types.Context) -> None:
    menu.layout.operator(KARST_OT_add_terrain.bl_idname, text="Karst Terrain", icon="RNDCURVE")


classes = (KARST_OT_add_terrain,)
menus = (("VIEW3D_MT_add", _add_menu),)
