"""Reading the scene: from the entries and their objects to the stack that they ask for."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.earthworks.earthwork import Earthwork
from ...core.edits.layer import LayerInfo
from ...core.edits.stack import new_layer_id
from ...core.errors import KarstError
from ...core.generators.shape import Shape
from ...core.revising.copying import with_copies
from ...core.revising.poses import matrix_of, pose_of
from ..links import family
from ..links.applied_shapes import keep_marker, keep_radii
from ..links.kinds import read_shape, recipe_of
from ..notices import notify
from ..properties.edit_layers import KarstEditLayer
from ..roots import settings_of
from ..runtime.inputs import source_key
from ..runtime.terrain import Terrain
from .entries import arranged, rows_of
from .handles import place_of
from .presence import scan_objects
from .relief_recipes import RELIEF_ICONS, relief_recipe
from .watch import Watch


def source_digest(root: bpy.types.Object) -> str:
    """Hash what the landscape's heights depend on. The size matters to a heightmap alone."""
    kind, size, _, *rest = source_key(settings_of(root))
    facts = kind, size if kind == "HEIGHTMAP" else 0, rest
    return hashlib.blake2b(repr(facts).encode(), digest_size=8).hexdigest()


def wanted_stack(terrain: Terrain, watch: Watch) -> tuple[list[LayerInfo], dict[int, LayerInfo]]:
    """Read what may have changed, and return the stack that the scene asks for.

    The second result has, for each layer that is a new copy, the one that it is a copy of.
    """
    root, infos = terrain.root, list(terrain.field.edits.infos)
    settings = settings_of(root)
    copied_from: dict[int, LayerInfo] = {}
    entries = {entry.key: entry for entry in settings.edit_layers}
    if watch.needs_scan:
        scan_objects(root, infos, watch)
        watch.has_doubted_water = True
        watch.unsettled |= entries.keys()
        watch.needs_scan, watch.needs_arranging, watch.in_front = False, True, None
    if watch.needs_arranging:
        infos, copied_from = _with_new_copies(entries, infos)
        was_hidden = {info.id for info in infos if info.muted}
        infos = arranged(rows_of(root), infos, watch.deleted)
        watch.unsettled |= {i.entry for i in infos if i.id in was_hidden and not i.muted}
    links = {link.key: link for link in settings.links} if watch.unsettled else {}
    for index, info in enumerate(infos):
        if info.entry in watch.unsettled and not info.muted and (entry := entries.get(info.entry)):
            with noting_problem(watch, info.entry, entry.object):
                if info.link in links:
                    infos[index] = _read_link(terrain, watch, info, links[info.link])
                elif entry.object:
                    infos[index] = posed(info, place_of(entry.object, root))
                if entry.kind in RELIEF_ICONS:
                    _read_relief(terrain, watch, infos[index], entry)
    return infos, copied_from


def posed(info: LayerInfo, place: Floats) -> LayerInfo:
    """Return a layer at the pose that its object gives it, unless that differs only by rounding."""
    if not np.isfinite(place).all():
        raise KarstError("It has a position that is not a finite number")
    pose, old = place @ matrix_of(info.mount), matrix_of(info.pose)
    noise = 2e-5 + 5e-7 * np.abs(place).max(axis=0)  # of float32, for each column
    return info if (np.abs(pose - old) <= noise).all() else replace(info, pose=pose_of(pose))


def _read_relief(terrain: Terrain, watch: Watch, info: LayerInfo, entry: KarstEditLayer) -> None:
    watch.makings.reliefs.pop(info.id, None)
    before = watch.read_from.pop(info.entry, None)
    recipe = watch.makings.reliefs[info.id] = relief_recipe(terrain.root, entry, info.pose)
    watch.read_from[info.entry] = read_from = info.id, recipe, terrain.field.lattice
    if read_from != before or info.entry in watch.problems:
        watch.problems.pop(info.entry, None)
        watch.unverified.add(info.id)


def _read_link(terrain: Terrain, watch: Watch, info: LayerInfo, link: Any) -> LayerInfo:
    root, obj, lattice = terrain.root, link.object, terrain.field.lattice
    recipe, before = recipe_of(link), watch.settled.get(info.entry)
    if _is_at_another_frame(link) and (not before or before.settings == recipe.settings):
        return info
    family.attach_rig(obj, root)
    keep_marker(obj, root, matrix_of(info.pose))
    place = place_of(obj, root)
    # As bytes or as text, a NaN equals itself.
    read_from = info.id, obj.session_uid, place.tobytes(), repr(recipe), lattice
    if watch.read_from.get(info.entry) != read_from:
        watch.read_from[info.entry] = read_from
        watch.problems.pop(info.entry, None)
        watch.makings.shapes.pop(info.id, None)
        keep_radii(link, place)
        watch.makings.shapes[info.id] = new = read_shape(root, lattice, obj, recipe)
        if not _take_saved_course(terrain, info, new):
            watch.unverified.add(info.id)
        scene = bpy.context.scene
        if scene and link.frame != scene.frame_current and family.is_animated(obj):
            link.frame = scene.frame_current
    shape = watch.makings.shapes.get(info.id)
    return with_shape(info, obj, place, shape) if shape else info


def _take_saved_course(terrain: Terrain, info: LayerInfo, shape: Shape) -> bool:
    """Give an earthwork the course that it was saved with, if that still holds. Fitting is slow."""
    course = (note := terrain.valid_note()) and note.courses.get(shape.digest)
    if course and course.digest == info.digest and isinstance(shape, Earthwork):
        shape.course = course
        return True
    return False


def _is_at_another_frame(link: Any) -> bool:
    """Tell whether an animated object is away from where it stood when its shape was made.

    It is then left alone, unless the user is at work on that very object.
    """
    scene, layer, obj = bpy.context.scene, bpy.context.view_layer, link.object
    if not (scene and layer) or scene.frame_current == link.frame or not family.is_animated(obj):
        return False
    return bool(obj.mode == "OBJECT" or obj != layer.objects.active)


def with_shape(info: LayerInfo, obj: Any, place: Floats, shape: Shape) -> LayerInfo:
    """Return a linked layer at the pose of its shape, which the work on it follows.

    That is the object's pose, except where the mesh has moved within the object. Apply and Set
    Origin then leave the work where it is, and moving all the vertices takes it along.
    """
    local = np.array(obj.bound_box, float)[[0, 6]] if obj.type == "MESH" else np.zeros((2, 3))
    outline = (*map(float, shape.bounds), *local.ravel().tolist())
    if info.outline and not np.allclose(info.outline[6:], outline[6:], atol=1e-5):
        shift = local - np.reshape(info.outline[6:], (2, 3))
        if np.allclose(info.outline[:6], outline[:6], atol=1) and posed(info, place) is not info:
            info = replace(info, mount=pose_of(np.linalg.pinv(place) @ matrix_of(info.pose)))
        elif np.allclose(shift[0], shift[1], atol=1e-4):
            moved = matrix_of(info.mount)
            moved[:3, 3] += shift[0]
            info = replace(info, mount=pose_of(moved))
    info = posed(info, place)
    return info if info.outline == outline else replace(info, outline=outline)


def _with_new_copies(
    entries: dict[str, KarstEditLayer], infos: list[LayerInfo]
) -> tuple[list[LayerInfo], dict[int, LayerInfo]]:
    """Give duplicated entries their stored layers, with the work that was made on those."""
    copied_from: dict[int, LayerInfo] = {}
    while True:
        built = {info.entry for info in infos}
        # A round takes one copy of each entry. Its copies keep their ties to each other.
        keys = {
            e.copy_of: key for key, e in entries.items() if key not in built and e.copy_of in built
        }
        if not keys:
            return infos, copied_from
        copies = {}
        for info in (info for info in infos if info.entry in keys):
            key = keys[info.entry]
            copies[info.id] = replace(
                info, id=new_layer_id(), entry=key, link=info.link and key, digest=""
            )
            copied_from[copies[info.id].id] = info
        infos = with_copies([*infos, *copies.values()], copies)


@contextmanager
def noting_problem(watch: Watch, key: str, obj: bpy.types.Object) -> Iterator[None]:
    """Let a faulty object leave its work as it last was, and tell the user why."""
    try:
        yield
    except KarstError as error:
        report_problem(watch, key, obj, str(error))


def report_problem(watch: Watch, key: str, obj: bpy.types.Object | None, problem: str) -> None:
    watch.problems[key] = problem
    if obj and obj.mode == "OBJECT":  # while it is being edited, the panel's note is enough
        notify(f"'{obj.name}' is left as it last was. {problem}")
