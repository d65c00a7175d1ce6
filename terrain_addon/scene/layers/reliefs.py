"""Adding erosion layers and height stamps, and following their settings."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...core.edits.channels import HEIGHTS
from ...core.edits.layer import LayerInfo
from ...core.edits.stack import new_layer_id
from ...core.erosion.solver import resolution_for
from ...core.errors import KarstError
from ...core.reliefs.eroded_relief import eroded_bounds
from ...core.reliefs.ground_patch import GroundPatch
from ...core.reliefs.height_stamp import HeightStamp, StampImage, StampRecipe
from ...core.reliefs.recipe import ReliefRecipe
from ..properties.edit_layers import KarstEditLayer
from ..roots import settings_of
from ..state import quietly, state
from .entries import new_entry, new_row
from .handles import new_patch_handle
from .relief_recipes import erosion_recipe, preset_sliders
from .revising import Revision
from .tracking import notice_change
from .watch import watch_of

HandleSteps = Generator[float, None, bpy.types.Object]

_PRESET_FOR_LANDSCAPE = {"HILLS": "HILLS", "MESAS": "CANYONS", "TOWERS": "KARST"}


def patch_at(
    middle: Sequence[float], halves: Sequence[float], outline: str, edge: float
) -> GroundPatch:
    """Return the patch of a new handle, rounded as Blender will hold it. Raises KarstError."""
    with np.errstate(over="ignore"):
        rows = np.column_stack((np.diag(halves), middle)).astype(np.float32)
    return GroundPatch(tuple(rows.ravel().tolist()), outline == "ROUND", _as_saved(edge))


def add_erosion(
    root: bpy.types.Object, given: dict[str, Any], region: GroundPatch | None
) -> HandleSteps:
    """Erode the ground in a new layer, and return its handle. Nothing changes before the end.

    `given` has some of a `KarstErosion`'s values. The others are chosen to suit the terrain.
    """
    revision, settings = Revision(root), settings_of(root)
    lattice = revision.terrain.field.lattice
    landscape = settings.preset if settings.source == "NOISE" else ""
    preset = given.get("preset") or _PRESET_FOR_LANDSCAPE.get(landscape, "MOUNTAINS")
    bounds = eroded_bounds(lattice, region)
    values = {
        "preset": preset,
        "seed": 0,
        **{name: _as_saved(value) for name, value in preset_sliders(root, preset).items()},
        "use_sea": landscape == "ISLAND" or "sea_level" in given,
        "sea_level": 0.0,
        "resolution": str(resolution_for(bounds, lattice.voxel_size)),
        "use_region": region is not None,
        **given,
    }
    quarter = min(bounds[2:]) / 2
    patch = region or patch_at((0, 0, 0), (quarter, quarter, quarter / 4), "ROUND", 0.4)
    info = LayerInfo(new_layer_id(), lattice.voxel_size, pose=patch.pose)
    recipe = erosion_recipe(root, values, region)
    index = yield from _plan(revision, "EROSION", info, recipe)
    with revision, quietly():
        entry = _new_entry(revision, index, "Erosion", patch)
        for name, value in values.items():
            setattr(entry.erosion, name, value)
        entry.object.hide_viewport = region is None
        return entry.object


def add_height_stamp(
    root: bpy.types.Object, name: str, image: StampImage, recipe: StampRecipe
) -> HandleSteps:
    """Press a heightmap into the ground in a new layer, and return its handle."""
    revision, stamp = Revision(root), HeightStamp(image, recipe.patch, recipe.mode)
    lattice = revision.terrain.field.lattice
    try:
        eroded_bounds(lattice, recipe.patch)
    except KarstError:
        raise KarstError("The stamp lies outside the terrain") from None
    info = LayerInfo(new_layer_id(), lattice.voxel_size, pose=recipe.patch.pose, relief=stamp)
    index = yield from _plan(revision, "HEIGHT_STAMP", info, recipe)
    with revision, quietly():
        entry = _new_entry(revision, index, name, recipe.patch)
        entry.patch.mode = recipe.mode
        return entry.object


def follow_setting(changed: Any) -> None:
    """Take in a change to the `erosion` or the `patch` of an entry."""
    if state.is_quiet:
        return
    root = changed.id_data
    entry = root.path_resolve(changed.path_from_id().rpartition(".")[0])
    if entry.kind == "EROSION" and entry.object:
        entry.object.hide_viewport = not entry.erosion.use_region
    watch = watch_of(root)
    watch.note(entry.key)
    watch.can_put_back = False
    notice_change()


def follow_preset(erosion: Any) -> None:
    if not state.is_quiet:
        with quietly():
            for name, value in preset_sliders(erosion.id_data, erosion.preset).items():
                setattr(erosion, name, value)
        follow_setting(erosion)


def finish_previews(root: bpy.types.Object) -> None:
    """Go on to the full result of each preview that Esc has left."""
    watch_of(root).kept_previews.clear()
    notice_change()


def _plan(
    revision: Revision, kind: str, info: LayerInfo, recipe: ReliefRecipe
) -> Generator[float, None, int]:
    """Make a new layer on the revision's fork, and return the index for its entry."""
    row, index = new_row(revision.root, kind), _place_in_list(revision)
    revision.rows.insert(index, row)
    revision.put([replace(info, entry=row.key)])
    yield from revision.rebuild(reliefs={info.id: recipe})
    if problem := revision.makings.problems.get(info.id):
        raise KarstError(problem)
    return index


def _place_in_list(revision: Revision) -> int:
    """Return the index above the work that shapes open ground, but below roads, rivers and pads.

    Those fit themselves to the ground under them. So may a stamp or a tunnel, which is why a new
    relief goes no higher than it must. It never goes into a group.
    """
    layers = revision.terrain.field.edits.layers.values()
    shaping = {
        layer.info.entry
        for layer in layers
        if layer.info.relief or any(map(layer.own.get, HEIGHTS))
    }
    index, is_wanted = 0, False
    for above, row in enumerate(revision.rows, 1):
        if row.key in shaping and row.kind == "SHAPE":
            break
        is_wanted |= row.key in shaping
        if is_wanted and not row.group:
            index, is_wanted = above, False
    return index


def _new_entry(revision: Revision, index: int, name: str, patch: GroundPatch) -> KarstEditLayer:
    handle = new_patch_handle(revision.root, name, patch.pose[3::4], patch.pose[::5])
    entry = new_entry(revision.root, revision.rows[index], name, handle, index)
    entry.patch.outline, entry.patch.edge = "ROUND" if patch.is_round else "SQUARE", patch.edge
    return entry


def _as_saved(value: float) -> float:
    """Round a number as a property does, or reading it back would make the layer again."""
    return float(np.float32(value))
