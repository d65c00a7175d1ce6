"""Turning a duplicate of a handle or of a linked object into a layer of its own."""

import bpy

from ..links import family
from ..lookup import objects_that
from ..roots import is_read_only, root_of, settings_of
from ..state import quietly, state
from ..storage.byte_arrays import new_token
from .entries import (
    entry_of,
    index_of,
    link_with,
    members_of,
    new_entry,
    next_colour,
    rows_of,
)
from .handles import ENTRY
from .watch import watch_of


def adopt_duplicates(roots: list[bpy.types.Object]) -> None:
    """Give an entry to each object that has an entry's mark, and is not that entry's object.

    Do this as soon as the duplicate appears, so that its undo step holds the entry too.
    """
    if state.layers.paused or not (marked := objects_that(_is_marked)):
        return  # while paused, copies are Karst's own
    taken = {entry.object for root in roots for entry in settings_of(root).edit_layers}
    new = [obj for obj in marked if obj not in taken and family.is_present(obj)]
    for root in (root for root in roots if new and not is_read_only(root)):
        kinds = {entry.key: entry.kind for entry in settings_of(root).edit_layers}
        ours = [obj for obj in new if obj[ENTRY] in kinds and root_of(obj) == root]
        # Groups come first, since they take their members' duplicates along.
        for obj in sorted(ours, key=lambda obj: kinds[obj[ENTRY]] != "GROUP"):
            if obj[ENTRY] in kinds:
                duplicate_entry(root, obj[ENTRY], obj, ours)


def duplicate_entry(
    root: bpy.types.Object,
    key: str,
    obj: bpy.types.Object | None = None,
    at_hand: list[bpy.types.Object] | None = None,
) -> bpy.types.Object:
    """Add a copy just above an entry, with `obj` or else a copy of its object, and return that.

    The members of a group are copied too, with those objects `at_hand` that are their duplicates.
    The next refresh gives the new entries their layers.
    """
    entry = entry_of(root, key)
    members = [member.key for member in members_of(root, entry)[:-1]]
    index, new_key = index_of(root, key) + 1, new_token()
    obj = _add_copy(root, key, new_key, obj, index, entry.group)
    for offset, member in enumerate(members):
        twin = next((o for o in at_hand or () if o[ENTRY] == member and o.parent == obj), None)
        copy = _add_copy(root, member, new_token(), twin, index + offset, new_key)
        if not twin and copy.parent and copy.parent.get(ENTRY) == key:
            inverse = copy.matrix_parent_inverse.copy()  # so that it lies as its original does
            copy.parent, copy.matrix_parent_inverse = obj, inverse
    settings_of(root).active_edit_layer = index + len(members)
    watch = watch_of(root)
    watch.has_news = watch.needs_scan = state.layers.pending = True
    watch.can_put_back = False
    return obj


def _add_copy(
    root: bpy.types.Object,
    key: str,
    new_key: str,
    obj: bpy.types.Object | None,
    index: int,
    group: str,
) -> bpy.types.Object:
    entry = entry_of(root, key)
    obj = obj or family.copy_of(entry.object, root)
    row = rows_of(root)[index_of(root, key)]._replace(key=new_key, group=group)
    copy = new_entry(root, row._replace(color=next_colour(root)), entry.name, obj, index)
    source = entry_of(root, key)
    for group_name in ("erosion", "patch"):
        for name, value in getattr(source, group_name).items():
            getattr(copy, group_name)[name] = value
    # An empty layer has nothing to hand on, now or later.
    terrain = state.of(root).terrain
    if not terrain or any(info.entry == key for info in terrain.field.edits.infos):
        copy.copy_of = key
    else:
        copy.copy_of = source.copy_of
    obj.lock_location = obj.lock_rotation = obj.lock_scale = [False] * 3
    if link_with(root, key):
        with quietly():
            link = settings_of(root).links.add()
            for name, value in link_with(root, key).items():  # type: ignore[union-attr]
                link[name] = value
            link.key, link.object = new_key, obj
    return obj


def _is_marked(obj: bpy.types.Object) -> bool:
    return obj.get(ENTRY) is not None and not obj.library
