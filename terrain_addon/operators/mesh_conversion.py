"""Terrain from Mesh, and Convert to Mesh."""

from typing import Any

import bpy

from ..core.heightmaps.fit import describe
from ..scene.chunks.chunk_objects import is_chunk
from ..scene.convert_to_mesh import convert_to_mesh
from ..scene.heightmap_terrain import terrain_from_mesh
from ..scene.properties import declare
from ..scene.properties.source_settings import SourceSettings
from ..scene.roots import active_root
from ..scene.units import metres_per_unit
from .base import KarstOperator


class KARST_OT_terrain_from_mesh(KarstOperator):
    """Make a terrain of the active mesh's top surface, in the same place, and hide the mesh"""

    bl_label = "Terrain from Mesh"
    bl_options = {"REGISTER", "UNDO"}

    voxel_size = declare.like(SourceSettings.voxel_size, once=True)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Select the mesh of a landscape first")
        obj = context.active_object
        return bool(obj and obj.type == "MESH" and not is_chunk(obj))

    def run(self, context: bpy.types.Context) -> None:
        obj = context.active_object
        assert obj
        given = self.voxel_size if self.given("voxel_size") else None
        heightmap, fitted = terrain_from_mesh(context, obj, given)
        self.voxel_size = fitted.voxel_size / metres_per_unit()
        self.report({"INFO"}, f"{obj.name}: {', '.join(describe(heightmap, fitted))}")


def _add_menu(menu: Any, context: bpy.types.Context) -> None:
    menu.layout.operator("karst.terrain_from_mesh", text="Karst Terrain from Mesh")


menus = (("VIEW3D_MT_object_convert", _add_menu),)


class KARST_OT_convert_to_mesh(KarstOperator):
    """Make an ordinary mesh of the terrain as it is shown, and hide the terrain"""

    bl_label = "Convert to Mesh"
    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: bpy.types.Context) -> None:
        root = active_root(context)
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        made = convert_to_mesh(context, root)
        self.report({"INFO"}, f"Made '{made.name}'. The terrain '{root.name}' is kept, hidden")
