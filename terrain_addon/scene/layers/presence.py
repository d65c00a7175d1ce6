"""Telling a shape that the user deleted from one that has only lost its collection."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import bpy

from ...core.edits.layer import LayerInfo
from ..links import family
from ..roots import settings_of
from .entries import claim, rows_of, shown_keys
from .watch import Watch


def scan_objects(root: bpy.types.Object, infos: Iterable[LayerInfo], watch: Watch) -> None:
    """Find each entry's object, and put those back into the scene that were never deleted.

    Blender only unlinks an object that a terrain points to. So one counts as deleted when it has
    left a collection that still exists. A handle always comes back, so no work is lost with it.
    """
    homes, existing = _collections_by_object()
    shown, built = shown_keys(rows_of(root)), {info.entry for info in infos if not info.muted}
    links = {link.key for link in settings_of(root).links}
    watch.keys, watch.deleted = {}, set()
    for entry in settings_of(root).edit_layers:
        obj, is_shape = entry.object, entry.kind == "SHAPE"
        if not obj or (is_shape and entry.key not in links):
            watch.deleted |= {entry.key} if is_shape else set()
            continue
        uid = obj.session_uid
        watch.keys[uid] = entry.key
        claim(entry)
        if uid in homes:
            watch.homes[uid] = homes[uid]
        elif is_shape and (
            # In a file that was just opened, the store remembers.
            not existing.isdisjoint(watch.homes[uid])
            if uid in watch.homes
            else entry.key in shown and entry.key not in built
        ):
            watch.deleted.add(entry.key)
        elif root.session_uid in homes:
            family.bring_back(obj, root)


def _collections_by_object() -> tuple[dict[int, set[int]], set[int]]:
    """Return the collections of each object that has any, and all collections."""
    every = (*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes))
    homes = defaultdict(set)
    for collection in every:
        for obj in collection.objects:
            homes[obj.session_uid].add(collection.session_uid)
    return homes, {collection.session_uid for collection in every}


def show_selected_in_front(root: bpy.types.Object, watch: Watch) -> None:
    """Let the wires of shapes and handles show through the rock only while they are selected."""
    layer = bpy.context.view_layer
    chosen = layer.objects.selected if layer else ()
    selected = [obj for obj in chosen if obj and obj.session_uid in watch.keys]
    if watch.in_front is None:
        before: list[Any] = [entry.object for entry in settings_of(root).edit_layers]
    else:
        before = [bpy.data.objects.get(name) for name in watch.in_front]
    watch.in_front = {obj.name for obj in selected}
    for obj in filter(None, (*before, *selected)):
        is_wire = obj.display_type == "WIRE" or family.is_handle(obj)  # a pad's building is not
        if is_wire and obj.is_editable and obj.show_in_front != (obj.name in watch.in_front):
            obj.show_in_front = not obj.show_in_front
