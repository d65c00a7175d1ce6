"""What shapes give beside their bricks: water, grades and warnings.

None of it is stored but the water's meshes, and each of those carries a digest of what it shows.
So after any change, an undo or a load, `refresh_byproducts` need only compare.
"""

import hashlib
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from ...core.box import Box
from ...core.earthworks.coarse_heights import CoarseHeights
from ...core.earthworks.earthwork import Course, Earthwork
from ...core.earthworks.flooding import flood
from ...core.earthworks.lake import Lake, Spill, spill_of
from ...core.earthworks.lake_water import LakeWater
from ...core.earthworks.nearness import RoadsAndWater
from ...core.earthworks.water_mesh import NO_WATER, RiverSurface, WaterMesh
from ...core.edits.layer import LayerInfo
from ...core.errors import KarstError
from ...core.field.field import Field
from ...core.generators.shape import Shape, Surroundings
from ...core.lengths import metres
from ...core.revising.rebuild import below
from ..links import family
from ..links.water_objects import fill_water, shows
from ..roots import settings_of
from ..runtime.terrain import Terrain
from ..state import state
from ..transforms import root_matrix
from .watch import Watch


@dataclass
class Byproducts:
    """Those of one terrain's shown shapes, by the keys of their links, from the bottom up."""

    courses: dict[str, Course] = field(default_factory=dict)
    lakes: dict[str, LakeWater] = field(default_factory=dict)
    spills: dict[str, Spill] = field(default_factory=dict)
    dry: dict[str, str] = field(default_factory=dict)  # why a lake has no water
    surfaces: dict[str, tuple[str, RiverSurface]] = field(default_factory=dict)  # of rivers
    seen: object = None  # the state of the ground and the shapes that all this was found for
    # This has the digest of the `Lake` that each was flooded for, until an edit reaches its water.
    flooded_for: dict[str, str] = field(default_factory=dict)
    coarse: CoarseHeights | None = None  # that the lakes were flooded on


def byproducts_of(root: bpy.types.Object) -> Byproducts:
    """Return a terrain's byproducts as of the last refresh, at no cost."""
    return state.of(root).byproducts or Byproducts()


def roads_and_water(root: bpy.types.Object) -> RoadsAndWater:
    """Return the shown roads, rivers and lakes as of the last refresh, to ask about points."""
    found, size = byproducts_of(root), settings_of(root).voxel_size
    now = RoadsAndWater(size, [*found.courses.values()], [*found.lakes.values()])
    known = state.of(root).obstacles.earthworks  # which has kept what it worked out
    return known if (known.digest, known.voxel_size) == (now.digest, size) else now


def spill_message(root: bpy.types.Object, spill: Spill) -> str:
    """Say where a lake spills, in world space."""
    local = np.multiply(spill.point, settings_of(root).voxel_size)
    place = np.array(root_matrix(root)) @ (*local, 1)
    x, y, z = (metres(value) + 0.0 for value in place[:3].round(2))
    if spill.is_through_cave:
        return f"The water spills out through a cave, near x = {x:.0f} m, y = {y:.0f} m"
    return f"The water spills at x = {x:.0f} m, y = {y:.0f} m. The basin holds up to z = {z:.1f} m"


def refresh_byproducts(terrain: Terrain, watch: Watch) -> None:
    """Bring the byproducts in step with a ground that has caught up with the scene."""
    root, ground, shapes = terrain.root, terrain.field, watch.makings.shapes
    old, reshaped = byproducts_of(root), terrain.model.take_reshaped()
    shown = [
        (ground.edits.layers[key].info, shape)
        for key, shape in shapes.items()
        if isinstance(shape, Earthwork | Lake) and key in ground.edits.layers
    ]
    if not (shown or old.courses or old.lakes or old.dry or watch.has_doubted_water):
        old.coarse = None
        return
    _outdate_lakes(old, ground, reshaped)
    shown = [(info, shape) for info, shape in shown if not info.muted]
    shown.sort(key=lambda pair: ground.edits.positions[pair[0].id])
    # A rebuild that was dropped may have left a shape fitted to other ground.
    fitted = [(shape, getattr(shape, "course", None)) for _, shape in shown]
    seen = ground, settings_of(root).store["revision"], fitted
    # A change that is not yet stored has no revision of its own.
    if seen == old.seen and not (reshaped or watch.has_doubted_water):
        return
    new = Byproducts(coarse=old.coarse)
    for index, (info, shape) in enumerate(shown):
        if isinstance(shape, Lake):
            _flood_lake(ground, info.link, shape, old, new)
        else:
            new.courses[info.link] = _course_of(ground, info, shape, [s for _, s in shown[:index]])
    new.surfaces = {key: old.surfaces[key] for key in old.surfaces.keys() & new.courses.keys()}
    new.seen = *seen[:2], [(shape, getattr(shape, "course", None)) for _, shape in shown]
    state.of(root).byproducts, watch.has_doubted_water = new, False
    _show_water(terrain, new)
    before, state.of(root).water = state.of(root).water, roads_and_water(root).for_rules
    if before != state.of(root).water and terrain.pool.look:
        terrain.show_chunks()  # The materials follow the water. Scatter waits for its obstacles.


def _course_of(ground: Field, info: LayerInfo, shape: Earthwork, lower: list[Any]) -> Course:
    if not shape.course or shape.course.digest != info.digest:
        neighbours: list[Shape] = [s for s in lower if s.bounds.grown(1).overlap(shape.bounds)]
        shape.digest_in(Surroundings(below(ground, info.id), neighbours))
    assert shape.course
    return shape.course


def _outdate_lakes(found: Byproducts, ground: Field, reshaped: set[Box]) -> None:
    """Have those lakes flooded again whose water these changes to the ground may have moved."""
    if not found.coarse or found.coarse.field is not ground:
        found.coarse, found.flooded_for = CoarseHeights(ground), {}
    found.coarse.forget(reshaped)
    for key, water in found.lakes.items():
        if any(map(water.is_reached_by, reshaped)):
            found.flooded_for.pop(key, None)


def _flood_lake(ground: Field, key: str, lake: Lake, old: Byproducts, new: Byproducts) -> None:
    """Flood a lake again, unless no change to the ground has reached its water."""
    water, new.flooded_for[key] = old.lakes.get(key), lake.digest
    if water and old.flooded_for.get(key) == lake.digest:
        spill = old.spills.get(key)
    else:
        try:
            found = flood(ground, lake.point, new.coarse)
        except KarstError as error:
            new.dry[key] = str(error)
            return
        water, spill = LakeWater(found), None if lake.settings.is_sea else spill_of(found)
    new.lakes[key] = water
    if spill:
        new.spills[key] = spill


def _show_water(terrain: Terrain, found: Byproducts) -> None:
    """Fill the water objects. That of a shape with a fault is left as it was, like its ground."""
    root = terrain.root
    shown = {info.link for info in terrain.field.edits.infos if not info.muted}
    for link in settings_of(root).links:
        if not (obj := link.water) or not obj.is_editable:
            continue
        if link.key in found.lakes:
            if not shows(obj, (lake := found.lakes[link.key]).digest):
                fill_water(obj, root, lake.mesh, lake.digest)
        elif link.key in found.courses and len(found.courses[link.key].water):
            if not shows(obj, digest := _river_digest(terrain.field, link.key, found)):
                fill_water(obj, root, _river_water(terrain.field, link.key, found), digest)
        elif (link.key not in shown or link.key in found.dry) and not shows(obj, ""):
            fill_water(obj, root, NO_WATER, "")
        if link.key in shown and not family.is_present(obj):
            family.bring_back(obj, root)


def _lower_rivers(key: str, found: Byproducts) -> list[Course]:
    keys = list(found.courses)
    return [found.courses[k] for k in keys[: keys.index(key)] if len(found.courses[k].water)]


def _river_surface(ground: Field, key: str, found: Byproducts) -> RiverSurface:
    """Return a river's surface, which is kept while its course and the lower rivers' stay."""
    courses = found.courses[key], *_lower_rivers(key, found)
    digest = " ".join(course.digest for course in courses)
    made_for, surface = found.surfaces.get(key, ("", None))
    if not surface or made_for != digest or surface.field is not ground:
        strips = courses[0].water
        lower = np.concatenate([strips[:0], *(course.water for course in courses[1:])])
        surface = RiverSurface(strips, lower, ground, metres(ground.lattice.voxel_size))
        found.surfaces[key] = digest, surface
    return surface


def _river_digest(ground: Field, key: str, found: Byproducts) -> str:
    digests = [each.digest for each in (found.courses[key], *_lower_rivers(key, found))]
    digests += [lake.digest for lake in found.lakes.values()]
    digests.append(_river_surface(ground, key, found).ground_digest())
    return hashlib.blake2b(" ".join(digests).encode(), digest_size=16).hexdigest()


def _river_water(ground: Field, key: str, found: Byproducts) -> WaterMesh:
    """Return a river's surface, without what lower rivers cover and what lies in a lake."""
    mesh = _river_surface(ground, key, found).mesh()
    for lake in found.lakes.values():
        is_under = (mesh.points[:, 2] <= lake.flood.level)[mesh.quads].all(axis=1)
        is_in = lake.flood.holds(mesh.points)[mesh.quads].any(axis=1)
        mesh = mesh.only(np.asarray(~(is_under & is_in)))
    return mesh
