"""Where a stroke goes: into the active layer, or into a new one if no brush layer is active."""

from collections.abc import Sequence
from dataclasses import replace

import bpy
from mathutils import Vector

from ...core.edits.layer import LayerInfo
from ...core.edits.stack import new_layer_id
from ...core.errors import KarstError
from ...core.revising.sculpting import Sculpting
from ...core.sculpt.dab import BrushOptions
from ...core.sculpt.stroke import brush_for
from ..properties.edit_layers import KarstEditLayer
from ..roots import settings_of
from ..runtime.terrain import Terrain
from ..state import quietly
from ..storage.byte_arrays import new_token
from ..transforms import parent_space_in_root
from .entries import (
    active_entry,
    arranged,
    check_unlocked,
    index_of,
    mount_on,
    new_entry,
    new_row,
    next_colour,
    rows_of,
    shown_keys,
)
from .handles import new_handle, snapped
from .watch import watch_of


def begin_stroke(terrain: Terrain, options: BrushOptions, *, on_top: bool = False) -> Sculpting:
    """Start a stroke. End it with `keep_stroke`, or roll the edits back.

    With `on_top` it goes above all other work, whichever layer is active.
    """
    root, edits = terrain.root, terrain.field.edits
    takes_back = brush_for(options).follows == "STROKES"
    entry = _target(root, takes_back=takes_back, on_top=on_top)
    key = entry.key if entry else new_token()
    layers = [info for info in edits.infos if info.entry == key]
    if entry:
        check_unlocked(root, [entry])
    if layers[0].muted if layers else entry and key not in shown_keys(rows_of(root)):
        raise KarstError(
            f"The layer '{entry and entry.name}' is hidden: show it, or choose another"
        )
    if not layers or (not takes_back and layers[-1].voxel_size != edits.voxel_size):
        new = LayerInfo(new_layer_id(), edits.voxel_size, entry=key, colour=next_colour(root))
        if layers:
            new = replace(new, pose=layers[-1].pose, mount=layers[-1].mount)
        layers.append(new)
        infos = [*edits.infos, new]
        edits.arrange(arranged(rows_of(root), infos, watch_of(root).deleted) if entry else infos)
    ids = [info.id for info in (layers if takes_back else layers[-1:])]
    return Sculpting(terrain.field, watch_of(root).makings, options, ids)


def _target(root: bpy.types.Object, *, takes_back: bool, on_top: bool) -> KarstEditLayer | None:
    """Return the entry that a stroke goes into, or None for a new one.

    A shape or a group takes no strokes. They then go on top, and Restore to the latest brush work.
    """
    entries, active = settings_of(root).edit_layers, active_entry(root)
    if not active or (active.kind == "BRUSH" and not on_top):
        return active
    shown = shown_keys(rows_of(root))
    usable = (e for e in reversed(entries) if takes_back or e == entries[-1])
    return next((e for e in usable if e.kind == "BRUSH" and e.key in shown and not e.lock), None)


def why_idle(terrain: Terrain, stroke: Sculpting) -> str:
    """Say that a stroke changed nothing, and that other layers are out of its reach."""
    edits = terrain.field.edits
    reason = f"{stroke.brush.label} found nothing to change in the brush"
    if stroke.brush.follows == "STROKES" and len(edits.infos) > len(stroke.layer_ids):
        return f"{reason}. It acts on the active layer only"
    if edits.infos[-1].id != stroke.layer_ids[-1]:
        return f"{reason}. It does not see the layers above the active one"
    return reason


def keep_stroke(terrain: Terrain, stroke: Sculpting) -> None:
    """Give a finished stroke's layer an entry and a handle if it is new, and make it active.

    A stroke that changed nothing leaves nothing. Follow with the terrain's `commit`.
    """
    root, edits = terrain.root, terrain.field.edits
    if not stroke.has_changed_anything:
        edits.roll_back()
        return
    info, active = edits.layers[stroke.layer_ids[-1]].info, active_entry(root)
    entries = settings_of(root).edit_layers
    if not active or active.key != info.entry:
        if any(entry.key == info.entry for entry in entries):
            settings_of(root).active_edit_layer = index_of(root, info.entry)
        else:
            row = new_row(root)._replace(key=info.entry, color=info.colour)
            new_entry(root, row, "Layer", new_handle(root, "Layer", (0, 0, 0)))
        active = active_entry(root)
    assert active
    is_first = len(info.strokes) <= 2 and edits.was_added(info.id)
    is_first = is_first and sum(each.entry == info.entry for each in edits.infos) == 1
    if is_first or not active.object:
        _seat_handle(terrain, active, stroke.start)


def _seat_handle(terrain: Terrain, entry: KarstEditLayer, location: Sequence[float]) -> None:
    """Put an unmoved handle at its layer's first stroke, so that the layer turns about that."""
    root, edits = terrain.root, terrain.field.edits
    if not entry.object:
        with quietly():
            entry.object = new_handle(root, entry.name, (0, 0, 0))
    if entry.object.matrix_basis.is_identity:
        to_parent = parent_space_in_root(entry.object, root).inverted_safe()
        entry.object.location = to_parent @ Vector(snapped(location, edits.voxel_size))
    for info in (info for info in edits.infos if info.entry == entry.key):
        edits.update(info.id, mount=mount_on(entry.object, root, info.pose))
    watch = watch_of(root)
    watch.has_news = watch.needs_scan = True
