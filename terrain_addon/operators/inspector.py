"""Telling the inspector where the mouse is, by a key map: a modal operator would stop autosave."""

from typing import Any
from weakref import WeakKeyDictionary

import bpy
from bpy_extras.view3d_utils import region_2d_to_origin_3d, region_2d_to_vector_3d

from ..core.debug.report import chunk_at
from ..core.field.raycast import raycast
from ..core.lattice import Node
from ..scene.guard import redraw, reported_once
from ..scene.roots import find_root
from ..scene.session import session_of
from ..scene.terrain import Terrain, loaded_terrain

_pointed: WeakKeyDictionary[Terrain, list[float] | None] = WeakKeyDictionary()
_keys: list[tuple[bpy.types.KeyMap, bpy.types.KeyMapItem]] = []


def inspected_chunk(terrain: Terrain) -> Node | None:
    """The chunk that now shows the ground last pointed at."""
    point = _pointed.get(terrain)
    return chunk_at(terrain.model, *point) if point else None


def point_at(context: bpy.types.Context, region: Any, pixel: tuple[float, float]) -> None:
    """Inspect the ground at a pixel of a 3D view's region."""
    root = find_root(context)
    if not (root and (terrain := loaded_terrain(root))):
        return
    to_local = root.matrix_world.inverted_safe()
    origin = to_local @ region_2d_to_origin_3d(region, region.data, pixel)
    direction = to_local.to_3x3() @ region_2d_to_vector_3d(region, region.data, pixel)
    hit, before = raycast(terrain.field, origin[:], direction[:]), inspected_chunk(terrain)
    _pointed[terrain] = hit.position[:2].tolist() if hit else None
    if inspected_chunk(terrain) != before:
        redraw()


class KARST_OT_inspect(bpy.types.Operator):
    """Explain the chunk under the mouse"""

    bl_idname = "karst.inspect"
    bl_label = "Inspect Chunk"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(session_of(context).show_inspector and context.region_data)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[Any]:
        with reported_once():
            point_at(context, context.region, (event.mouse_region_x, event.mouse_region_y))
        return {"PASS_THROUGH"}


classes = (KARST_OT_inspect,)


def register() -> None:
    manager = bpy.context.window_manager
    if manager and (config := manager.keyconfigs.addon):
        keymap = config.keymaps.new("3D View", space_type="VIEW_3D")
        item = keymap.keymap_items.new(KARST_OT_inspect.bl_idname, "MOUSEMOVE", "ANY", any=True)
        _keys.append((keymap, item))


def unregister() -> None:
    for keymap, item in _keys:
        keymap.keymap_items.remove(item)
    _keys.clear()
