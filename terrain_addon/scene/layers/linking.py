"""Linking objects to a terrain as shapes, applying them and letting them go."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import bpy

from ...core.debug.schemes import LAYER_COLOURS
from ...core.edits.layer import LayerInfo, Original
from ...core.edits.stack import new_layer_id
from ...core.errors import KarstError
from ...core.generators.extent import passes_rim, without_rim
from ...core.generators.no_effect import why_no_effect
from ...core.revising.rebuild import below
from ...core.scatter.applied_earthworks import nearness_bricks
from ...core.steps import Steps
from ..chunks.chunk_objects import is_chunk
from ..links import family
from ..links.family import is_handle
from ..links.kinds import KINDS, Recipe, read_shape, recipe_of
from ..links.water_objects import delete_water, give_own_water, is_water
from ..notices import notify
from ..properties.edit_layers import KarstEditLayer
from ..roots import settings_of
from ..state import quietly
from ..storage.byte_arrays import new_token
from .byproducts import byproducts_of
from .entries import (
    Row,
    check_unlocked,
    entry_of,
    handle_for,
    hang_from_group,
    link_with,
    mount_on,
    new_entry,
    next_colour,
    write_order,
)
from .handles import ENTRY, place_of
from .reading import with_shape
from .revising import Revision
from .tracking import paused, problem_of
from .watch import watch_of

_RAYS = ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")
_OUT_OF_THE_WAY = {
    "display_type": "WIRE",
    "show_in_front": False,
    "hide_render": True,
    **{f"visible_{ray}": False for ray in _RAYS},
}


def can_be_shape(obj: bpy.types.Object) -> bool:
    """Tell whether an object is the user's, and not one that a terrain keeps for itself."""
    return not (is_chunk(obj) or is_handle(obj) or family.is_holder(obj) or is_water(obj))


def link_objects(
    root: bpy.types.Object, objects: Sequence[bpy.types.Object], recipe: Recipe
) -> Steps:
    """Link each object as a shape on top of the stack, or give one that is linked a new recipe.

    This yields its progress, and changes nothing before its last step.
    """
    revision, settings, watch = Revision(root), settings_of(root), watch_of(root)
    lattice, surfaces = revision.terrain.field.lattice, [s.object for s in settings.surfaces]
    keys = {link.object: link.key for link in settings.links}
    known = {info.link: info for info in revision.infos}
    revision.rows = [row for row in revision.rows if row.key not in watch.deleted]
    made, shapes = {}, {}
    new_rows: dict[bpy.types.Object, Row] = {}
    for obj in objects:
        key = keys.get(obj) or new_token()
        info = known.get(key) or LayerInfo(new_layer_id(), lattice.voxel_size, key, entry=key)
        try:
            if obj in surfaces:
                raise KarstError("A terrain cannot be shaped by its own surface")
            with paused():
                shapes[info.id] = read_shape(root, lattice, obj, recipe)
        except KarstError as error:
            raise KarstError(f"'{obj.name}': {error}") from error
        made[obj] = with_shape(info, obj, place_of(obj, root), shapes[info.id])
        if obj not in keys:
            new_rows[obj] = Row(
                key, "SHAPE", color=(next_colour(root) + len(new_rows)) % len(LAYER_COLOURS)
            )
        yield 0.0
    # A new shape must show even while others are solo, or the user would see nothing happen.
    is_solo, linked = any(row.solo for row in revision.rows), {i.entry for i in made.values()}
    rows = [*revision.rows, *new_rows.values()]
    revision.rows = [r._replace(mute=False, solo=is_solo) if r.key in linked else r for r in rows]
    revision.put(list(made.values()))
    yield from revision.rebuild(shapes)

    result = revision.terrain.field.with_edits(revision.result)
    for obj, info in made.items():
        revision.check_made(info.id, obj.name)
        if KINDS[recipe.kind].always_acts:
            continue
        bricks = list(revision.result.layers[info.id].bricks())
        reason = why_no_effect(shapes[info.id].bounds, bricks, below(result, info.id))
        if not bricks and obj in new_rows:
            raise KarstError(f"'{obj.name}' {reason}")
        if bricks and reason and obj in new_rows:
            notify(f"'{obj.name}' changes nothing, since it {reason}")
    with revision, quietly():
        forget_deleted(root)
        for obj, info in made.items():
            link = link_to(root, obj) if obj in keys else _new_link(root, obj, info.link, recipe)
            if link.kind != recipe.kind:
                delete_water(link)
            for name, value in {"kind": recipe.kind, **recipe.settings._asdict()}.items():
                setattr(link, name, value)
            row = new_rows.get(obj)
            entry = new_entry(root, row, obj.name, obj) if row else entry_of(root, info.link)
            assert bpy.context.scene
            link.mute = entry.mute = False
            entry.solo, link.frame = is_solo, bpy.context.scene.frame_current
        give_own_water(root)


def link_to(root: bpy.types.Object, obj: bpy.types.Object | None) -> Any:
    return next((link for link in settings_of(root).links if obj and link.object == obj), None)


def forget_deleted(root: bpy.types.Object) -> None:
    """Drop the shapes whose objects were deleted. Undo may not bring back what a timer removes."""
    deleted = watch_of(root).deleted
    if deleted:
        for link in (link for link in settings_of(root).links if link.key in deleted):
            delete_water(link)
        drop_links(root, deleted)
        entries = settings_of(root).edit_layers
        write_order(root, [Row(e.key, group=e.group) for e in entries if e.key not in deleted])


def plan_applying(revision: Revision, entry: KarstEditLayer) -> Steps:
    """Plan to keep an entry's shape as brush work. End with `finish_applying`."""
    root, field = revision.root, revision.terrain.field
    (info,), link = revision.layers_of([entry.key]), link_with(root, entry.key)
    if info.muted or not link:
        raise KarstError(f"'{entry.name}' is muted: unmute it to apply it")
    if problem := problem_of(root, entry):
        raise KarstError(f"'{entry.name}': {problem}")
    edits, shape = field.edits, watch_of(root).makings.shapes.get(info.id)
    # A linked shape is carved again when the world grows. An applied one cannot be.
    if shape and passes_rim(field.lattice, shape.bounds):
        whole = Revision(root)
        with paused():
            shape = read_shape(root, without_rim(field.lattice), link.object, recipe_of(link))
        yield from whole.rebuild({info.id: shape})
        whole.check_made(info.id, entry.name)
        edits = whole.result
    bricks = list(edits.layers[info.id].bricks())
    if course := byproducts_of(root).courses.get(link.key):
        bricks += nearness_bricks(field, course)
    original = Original(tuple(bricks), info.pose)
    revision.put([replace(info, link="", digest="", original=original, outline=())])


def finish_applying(revision: Revision, entry: KarstEditLayer) -> None:
    """Give an applied shape's entry a handle. Its object stays out of the way."""
    root, infos = revision.root, revision.layers_of([entry.key])
    if entry.object.is_editable:
        entry.object.pop(ENTRY, None)
    drop_links(root, [entry.key])
    with quietly():
        entry.kind, entry.object = "BRUSH", handle_for(root, entry.name, infos)
    hang_from_group(root, entry)
    for info in infos:
        revision.result.update(info.id, mount=mount_on(entry.object, root, info.pose))


def apply_link(root: bpy.types.Object, link: Any) -> Steps:
    """Keep a shape as brush work. This yields its progress, and changes nothing before its end."""
    revision, entry = Revision(root), entry_of(root, link.key)
    check_unlocked(root, [entry])
    yield from plan_applying(revision, entry)
    yield from revision.rebuild()
    with revision:
        finish_applying(revision, entry)
        forget_deleted(root)


def give_back(link: Any) -> None:
    """Show a linked object as it was before it was linked, and delete its water."""
    delete_water(link)
    if link.object and link.object.is_editable:
        earlier = json.loads(link.display or "{}")
        for name in earlier.keys() & _OUT_OF_THE_WAY.keys():
            setattr(link.object, name, earlier[name])
        link.object.pop(ENTRY, None)
        link.object.lock_location = link.object.lock_rotation = link.object.lock_scale = [False] * 3
        if link.object.parent and is_handle(link.object.parent):
            family.attach(link.object, link.id_data)
        family.detach(link.object)


def drop_links(root: bpy.types.Object, keys: Any) -> None:
    links = settings_of(root).links
    for index in reversed([index for index, link in enumerate(links) if link.key in keys]):
        links.remove(index)


def _new_link(root: bpy.types.Object, obj: bpy.types.Object, key: str, recipe: Recipe) -> Any:
    link = settings_of(root).links.add()
    link.key, link.object = key, obj
    if obj.is_editable and not KINDS[recipe.kind].stays_visible:
        link.display = json.dumps({name: getattr(obj, name) for name in _OUT_OF_THE_WAY})
        for name, value in _OUT_OF_THE_WAY.items():
            setattr(obj, name, value)
    family.attach_rig(obj, root)
    return link
