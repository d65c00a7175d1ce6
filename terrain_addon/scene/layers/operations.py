"""What the user does to the list. Each yields its progress, and writes only at its end."""

from collections.abc import Sequence
from dataclasses import replace

import bpy
import numpy as np

from ...core.errors import KarstError
from ...core.steps import Steps
from ..links.family import is_handle
from ..properties.edit_layers import KarstEditLayer
from ..roots import settings_of
from ..storage.byte_arrays import new_token
from .entries import (
    Row,
    check_unlocked,
    entry_of,
    index_of,
    members_of,
    mount_on,
    new_entry,
    new_row,
    next_colour,
    shown_keys,
    write_order,
)
from .handles import delete_handles, new_handle, place_of, snapped
from .linking import drop_links, finish_applying, forget_deleted, give_back, plan_applying
from .relief_recipes import RELIEF_ICONS
from .revising import Revision


def add_layer(root: bpy.types.Object, name: str) -> None:
    """Put an empty brush layer on top. Its handle moves to the first stroke."""
    with Revision(root):
        new_entry(root, new_row(root), name, new_handle(root, name, (0, 0, 0)))


def remove_layer(root: bpy.types.Object, entry: KarstEditLayer) -> Steps:
    """Remove an entry, with a group's members. A linked object is given back as it was."""
    revision, doomed = Revision(root), members_of(root, entry)
    check_unlocked(root, doomed)
    keys, objects = {each.key for each in doomed}, [each.object for each in doomed]
    revision.rows = [row for row in revision.rows if row.key not in keys]
    yield from revision.rebuild()
    with revision:
        for link in (link for link in settings_of(root).links if link.key in keys):
            give_back(link)
        drop_links(root, keys)
        write_order(root, revision.rows)
        delete_handles([obj for obj in objects if obj and is_handle(obj)])
        forget_deleted(root)


def move_layer(root: bpy.types.Object, entry: KarstEditLayer, index: int) -> Steps:
    """Move an entry so that it, or a group's lowest member, comes to have `index`.

    A layer that lands among a group's members joins that group, and one that lands outside leaves.
    """
    revision, keys = Revision(root), {each.key for each in members_of(root, entry)}
    if not 0 <= index < len(revision.rows):
        raise KarstError(f"The index must be from 0 to {len(revision.rows) - 1}, not {index}")
    block = [row for row in revision.rows if row.key in keys]
    rest = [row for row in revision.rows if row.key not in keys]
    above = rest[index] if index < len(rest) else Row("")
    group = above.key if above.kind == "GROUP" else above.group
    is_among = index > 0 and index <= len(rest) and bool(group) and rest[index - 1].group == group
    if entry.kind != "GROUP":
        block = [block[0]._replace(group=group if is_among or group == entry.group else "")]
    elif is_among:  # groups do not nest, so it goes past that group
        members = [i for i, row in enumerate(rest) if group in (row.key, row.group)]
        index = members[-1] + 1 if index > revision.rows.index(block[0]) else members[0]
    revision.rows = [*rest[:index], *block, *rest[index:]]
    yield from revision.rebuild()
    with revision:
        write_order(root, revision.rows)


def group_layers(root: bpy.types.Object, entries: Sequence[KarstEditLayer], name: str) -> Steps:
    """Gather entries in the group `name`, which is made if need be, or with no name in none.

    A new group takes the place of the highest of them.
    """
    revision, keys = Revision(root), {entry.key for entry in entries if entry.kind != "GROUP"}
    if not keys:
        raise KarstError("Choose the layers to group. Groups cannot hold groups")
    rows, known = revision.rows, settings_of(root).edit_layers.get(name)
    is_new = bool(name) and not (known and known.kind == "GROUP")
    key = new_token() if is_new else known.key if known and name else ""
    block = [row._replace(group=key) for row in rows if row.key in keys]
    top = [row for row in rows if row.key in keys][-1]
    # They go just below their group's entry, or else above the group that the highest is in.
    index = index_of(root, top.group or top.key) + 1 if is_new or not name else index_of(root, key)
    header = [Row(key, "GROUP", color=next_colour(root))] * is_new
    lower, upper = ([r for r in part if r.key not in keys] for part in (rows[:index], rows[index:]))
    revision.rows = [*lower, *block, *header, *upper]
    places = [place_of(e.object, root)[:3, 3] for e in entries if e.object] or [np.zeros(3)]
    yield from revision.rebuild()
    with revision:
        for row in header:
            middle = snapped(np.mean(places, axis=0), settings_of(root).voxel_size)
            new_entry(root, row, name, new_handle(root, name, middle))
        write_order(root, revision.rows)


def merge_layer(root: bpy.types.Object, entry: KarstEditLayer) -> Steps:
    """Merge an entry into the one below it, or a group into one layer. Shapes are applied first.

    The stored layers stay as they are, under one entry, so the ground does not change by a bit
    and their strokes go on following what they were made on.
    """
    revision, entries = Revision(root), settings_of(root).edit_layers
    merged, index = members_of(root, entry), index_of(root, entry.key)
    if entry.kind != "GROUP":
        below = entries[index - 1]
        if not index or below.kind == "GROUP" or below.group != entry.group:
            raise KarstError(
                f"There is no layer below '{entry.name}' in its group to merge it into"
            )
        merged = [entry, below]
    check_unlocked(root, merged)
    if reliefs := [each.name for each in merged if each.kind in RELIEF_ICONS]:
        raise KarstError(f"'{reliefs[0]}' cannot be merged, since it is not brush work: group it")
    keys, shown = [each.key for each in merged], shown_keys(revision.rows)
    if hidden := [each.name for each in merged if each.key not in shown]:
        raise KarstError(f"'{hidden[0]}' is hidden: show it to merge it")
    for each in (each for each in merged if each.kind == "SHAPE"):
        yield from plan_applying(revision, each)
    kept, is_solo = keys[-1], any(each.solo for each in merged)
    parts = revision.layers_of(keys)
    revision.put([replace(info, entry=kept, share=info.strength) for info in parts])
    revision.rows = [
        row._replace(strength=1.0, solo=is_solo) if row.key == kept else row
        for row in revision.rows
        if row.key not in keys[:-1]
    ]
    yield from revision.rebuild()
    with revision:
        objects = [each.object for each in merged[:-1]]
        if merged[-1].kind == "SHAPE":
            finish_applying(revision, merged[-1])
        drop_links(root, keys)
        write_order(root, revision.rows)
        target = entry_of(root, kept)
        target.kind, target.strength, target.solo = "BRUSH", 1.0, is_solo
        settings_of(root).active_edit_layer = index_of(root, kept)
        for info in parts:
            revision.result.update(info.id, mount=mount_on(target.object, root, info.pose))
        delete_handles([obj for obj in objects if obj and is_handle(obj)])
