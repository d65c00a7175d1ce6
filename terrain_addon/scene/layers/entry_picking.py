"""Finding the entry that made a surface, and making an entry the active one."""

import bpy

from ...core.arrays import Floats
from ...core.errors import KarstError
from ...core.field.raycast import normal_at
from ...core.revising.hosts import maker_at
from ...core.sculpt.guide import UP
from ..create import select_only
from ..properties.edit_layers import KarstEditLayer
from ..roots import settings_of
from ..runtime.terrain import Terrain
from .entries import entry_with, index_of


def entry_at(terrain: Terrain, point: Floats) -> KarstEditLayer:
    """Return the entry that made the surface at a point of the root's space. Raises KarstError."""
    field = terrain.field
    at = point / field.lattice.voxel_size
    layer = field.edits.layers.get(
        int(maker_at(field, at[None], normal_at(field, at, UP)[None])[0])
    )
    entry = layer and entry_with(terrain.root, layer.info.entry)
    if not entry:
        raise KarstError("No layer has changed the ground there")
    return entry


def activate(
    context: bpy.types.Context, root: bpy.types.Object, obj: bpy.types.Object | None, key: str = ""
) -> None:
    """Select an entry's object, so that G moves it. With its `key`, make the entry active too."""
    if key:
        settings_of(root).active_edit_layer = index_of(root, key)
    if context.mode == "OBJECT" and context.view_layer:
        context.view_layer.update()
        select_only(context.view_layer, obj if obj and obj.visible_get() else root)
