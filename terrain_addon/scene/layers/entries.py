"""The entries of `root.karst.edit_layers`, and the stack of stored layers that they ask for.

An entry usually has one stored layer. It has several after a merge or a change of voxel size, and
none while it is empty or a group.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import bpy
import numpy as np

from ...core.debug.schemes import LAYER_COLOURS
from ...core.edits.layer import LayerInfo, Pose
from ...core.errors import KarstError
from ...core.revising.poses import matrix_of, pose_of
from ..links import family
from ..links.family import is_handle
from ..properties.edit_layers import KarstEditLayer
from ..properties.links import KarstLink
from ..roots import settings_of
from ..state import quietly
from ..storage.byte_arrays import new_token
from .handles import ENTRY, new_handle, place_of, snapped


class Row(NamedTuple):
    """An entry as plain values, so that an operator can plan a change before it makes it."""

    key: str
    kind: str = "BRUSH"
    group: str = ""
    mute: bool = False
    solo: bool = False
    strength: float = 1.0
    color: int = 0


def rows_of(root: bpy.types.Object) -> list[Row]:
    entries = settings_of(root).edit_layers
    return [Row(e.key, e.kind, e.group, e.mute, e.solo, e.strength, e.color) for e in entries]


def shown_keys(rows: Sequence[Row]) -> set[str]:
    """Return the entries that neither they nor their group hide, and that solo leaves in."""
    groups, has_solo = {row.key: row for row in rows}, any(row.solo for row in rows)
    pairs = ((row, groups.get(row.group, row)) for row in rows)
    return {
        row.key
        for row, group in pairs
        if not (row.mute or group.mute) and (row.solo or group.solo or not has_solo)
    }


def arranged(
    rows: Sequence[Row], infos: Iterable[LayerInfo], deleted: Collection[str]
) -> list[LayerInfo]:
    """Put stored layers in the order of their entries, hidden and weighted as those say."""
    by_entry, shown = defaultdict(list), shown_keys(rows).difference(deleted)
    for info in infos:
        by_entry[info.entry].append(info)
    stack = []
    for row in rows:
        for info in by_entry[row.key]:
            muted, strength = row.key not in shown, row.strength * info.share
            if (info.muted, info.strength, info.colour) != (muted, strength, row.color):
                info = replace(info, muted=muted, strength=strength, colour=row.color)
            stack.append(info)
    return stack


def entry_named(root: bpy.types.Object, name: str) -> KarstEditLayer:
    """Return the entry of that name, or with no name the active one. Raises KarstError."""
    entry = settings_of(root).edit_layers.get(name) if name else active_entry(root)
    if entry is None:
        raise KarstError(f"'{root.name}' has no edit layer" + (f" '{name}'" if name else ""))
    return entry


def entry_with(root: bpy.types.Object, key: str) -> KarstEditLayer | None:
    return next((entry for entry in settings_of(root).edit_layers if entry.key == key), None)


def entry_of(root: bpy.types.Object, key: str) -> KarstEditLayer:
    """Return an entry that is known to exist."""
    return settings_of(root).edit_layers[index_of(root, key)]


def link_with(root: bpy.types.Object, key: str) -> KarstLink | None:
    return next((link for link in settings_of(root).links if link.key == key), None)


def active_entry(root: bpy.types.Object) -> KarstEditLayer | None:
    entries = settings_of(root).edit_layers
    return entries[min(settings_of(root).active_edit_layer, len(entries) - 1)] if entries else None


def index_of(root: bpy.types.Object, key: str) -> int:
    return [entry.key for entry in settings_of(root).edit_layers].index(key)


def members_of(root: bpy.types.Object, entry: KarstEditLayer) -> list[KarstEditLayer]:
    """List an entry, after its members if it is a group."""
    entries = settings_of(root).edit_layers if entry.kind == "GROUP" else ()
    return [*(each for each in entries if each.group == entry.key), entry]


def check_unlocked(root: bpy.types.Object, entries: Iterable[KarstEditLayer]) -> None:
    for entry in entries:
        group = entry_with(root, entry.group) if entry.group else None
        if entry.lock or (group and group.lock):
            raise KarstError(f"The layer '{entry.name}' is locked")


def new_row(root: bpy.types.Object, kind: str = "BRUSH") -> Row:
    """Return the row of a new entry. It must show even while others are solo."""
    is_solo = any(entry.solo for entry in settings_of(root).edit_layers)
    return Row(new_token(), kind, solo=is_solo, color=next_colour(root))


def next_colour(root: bpy.types.Object) -> int:
    return len(settings_of(root).edit_layers) % len(LAYER_COLOURS)


def unused_name(root: bpy.types.Object, name: str, allowed: int = 0) -> str:
    """Number a name as Blender does, if more than `allowed` entries have it."""
    names = settings_of(root).edit_layers.keys()
    if names.count(name) <= allowed:
        return name
    stem = name[:-4] if name[-4:-3] == "." and name[-3:].isdigit() else name
    taken = set(names)
    return next(new for number in count(1) if (new := f"{stem}.{number:03}") not in taken)


def new_entry(
    root: bpy.types.Object, row: Row, name: str, obj: bpy.types.Object, index: int | None = None
) -> KarstEditLayer:
    """Add an active entry, on top or at `index`. Held references to entries go stale."""
    settings, name = settings_of(root), unused_name(root, name)
    entries = settings.edit_layers
    with quietly():
        entry = entries.add()
        entry.name, entry.object = name, obj
        for field, value in row._asdict().items():
            setattr(entry, field, value)
    claim(entry)
    settings.active_edit_layer = index = len(entries) - 1 if index is None else index
    entries.move(len(entries) - 1, index)
    return entries[index]


def claim(entry: KarstEditLayer) -> None:
    """Mark an entry's object, so that a duplicate of it is known for one."""
    obj = entry.object
    if obj and obj.is_editable and obj.get(ENTRY) != entry.key:
        obj[ENTRY] = entry.key


def write_order(root: bpy.types.Object, rows: Sequence[Row]) -> None:
    """Give the entries the order and the groups of `rows`, and remove those that it lacks."""
    settings, active = settings_of(root), active_entry(root)
    entries, keys = settings.edit_layers, [entry.key for entry in settings.edit_layers]
    active_key, wanted = active and active.key, [row.key for row in rows]
    for index in reversed([i for i, key in enumerate(keys) if key not in set(wanted)]):
        entries.remove(index)
        del keys[index]
    for index, row in enumerate(rows):
        if keys[index] != row.key:
            entries.move(found := keys.index(row.key), index)
            keys.insert(index, keys.pop(found))
    for entry, row in zip(entries, rows, strict=True):
        if entry.group != row.group:
            entry.group = row.group
            hang_from_group(root, entry)
    last = max(min(settings.active_edit_layer, len(keys) - 1), 0)
    settings.active_edit_layer = keys.index(active_key) if active_key in keys else last


def hang_from_group(root: bpy.types.Object, entry: KarstEditLayer) -> None:
    """Make an entry's object move with its group's handle, or with none."""
    group = entry_with(root, entry.group) if entry.group else None
    top = entry.object
    while top and top.parent and not (family.is_holder(top.parent) or is_handle(top.parent)):
        top = top.parent
    if top and top.parent and top.is_editable:
        family.attach(top, root, parent=group.object if group else None)


def handle_for(root: bpy.types.Object, name: str, infos: Sequence[LayerInfo]) -> bpy.types.Object:
    """Make a handle in the middle of the layers' original bricks, or else at the root."""
    corners = [
        np.append(np.multiply(corner, info.voxel_size), 1) @ matrix_of(_carried(info)).T
        for info in infos
        for brick in (info.original.bricks if info.original else ())
        for corner in (brick.box[:3], brick.box[3:])
    ]
    middle = (np.min(corners, axis=0) + np.max(corners, axis=0))[:3] / 2 if corners else (0, 0, 0)
    return new_handle(root, name, snapped(middle, settings_of(root).voxel_size))


def _carried(info: LayerInfo) -> Pose:
    assert info.original
    return pose_of(matrix_of(info.pose) @ np.linalg.pinv(matrix_of(info.original.pose)))


def mount_on(obj: bpy.types.Object, root: bpy.types.Object, pose: Pose) -> Pose:
    """Return the mount that keeps a layer at `pose` while its handle stays where it is."""
    place = place_of(obj, root)
    if not abs(np.linalg.det(place)) > 1e-12:
        raise KarstError(f"The handle '{obj.name}' is scaled to nothing")
    return pose_of(np.linalg.inv(place) @ matrix_of(pose))
