"""Telling the inspector where the mouse is, by a key map: a modal operator would stop autosave."""

from contextlib import ExitStack
from typing import Any
from weakref import WeakKeyDictionary

import bpy

from ..core.debug.report import chunk_at
from ..core.lattice import Node
from ..core.sculpt.guide import pick
from ..scene.notices import redraw, reported_once
from ..scene.properties.session import session_of
from ..scene.roots import find_root
from ..scene.runtime.terrain import Terrain, loaded_terrain
from ..scene.viewing.picking import Viewport

_pointed: WeakKeyDictionary[Terrain, list[float] | None] = WeakKeyDictionary()


def inspected_chunk(terrain: Terrain) -> Node | None:
    """Return the chunk that now shows the ground that was last pointed at."""
    point = _pointed.get(terrain)
    return chunk_at(terrain.model, *point) if point else None


def point_at(context: bpy.types.Context, x: float, y: float) -> None:
    """Inspect the ground that the context's view shows at a pixel of the window."""
    root = find_root(context)
    if not (root and (terrain := loaded_terrain(root))):
        return
    hit = pick(terrain.field, Viewport(context, root).ray_at(x, y))
    before = inspected_chunk(terrain)
    _pointed[terrain] = hit.position[:2].tolist() if hit else None
    if inspected_chunk(terrain) != before:
        redraw()


class KARST_OT_inspect(bpy.types.Operator):
    """Explain the chunk under the mouse"""

    bl_label = "Inspect Chunk"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(session_of(context).show_inspector and context.region_data)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[Any]:
        with reported_once():
            point_at(context, event.mouse_x, event.mouse_y)
        return {"PASS_THROUGH"}


def register(undo: ExitStack) -> None:
    manager = bpy.context.window_manager
    if manager and (config := manager.keyconfigs.addon):
        keymap = config.keymaps.new("3D View", space_type="VIEW_3D")
        item = keymap.keymap_items.new("karst.inspect", "MOUSEMOVE", "ANY", any=True)
        undo.callback(keymap.keymap_items.remove, item)
