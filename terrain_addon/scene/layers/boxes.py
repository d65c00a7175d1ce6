"""Work on a box of the world: copying or cutting it into a new layer, and removing debris."""

import math
from collections.abc import Generator, Sequence
from dataclasses import replace

import bpy
import numpy as np

from ...core.box import Box
from ...core.errors import KarstError
from ...core.revising.copying import box_stroke, touches_ground, work_in
from ...core.revising.sculpting import Sculpting
from ...core.sculpt.dab import TOP
from ...core.steps import finished
from ..roots import settings_of
from ..runtime.terrain import Terrain
from ..transforms import scale_of
from .entries import check_unlocked, mount_on, new_entry, new_row
from .handles import new_handle, snapped
from .revising import Revision
from .strokes import begin_stroke, keep_stroke
from .watch import watch_of

MAX_SIDE = 4096  # voxels along a side of a box that is copied


def box_at(terrain: Terrain, centre: Sequence[float], size: Sequence[float]) -> Box:
    """Return the samples in a box around a point of the root's space. `size` is the world's."""
    if not all(0 < side < math.inf for side in size):
        raise KarstError("The region's size must be above zero")
    lattice = terrain.field.lattice
    half = np.divide(size, scale_of(terrain.root)) / 2
    corners = (np.clip((centre + side) / lattice.voxel_size, -1e9, 1e9) for side in (-half, half))
    box = Box.around(*(c.tolist() for c in corners)).overlap(Box.over(lattice.rect, -TOP, TOP))
    if not box or min(box.shape) < 1:
        raise KarstError("The region lies outside the terrain")
    return box


def remove_debris(terrain: Terrain, box: Box) -> int:
    """Dig away the floating rock in a box, as a stroke on top, and count the pieces."""
    options, point = box_stroke("DEBRIS", box, terrain.field.lattice.voxel_size)
    with terrain.editing():
        stroke = begin_stroke(terrain, options, on_top=True)
        stroke.extend([point])
        stroke.finish()
        count = stroke.remove_debris()
        finished(stroke.work())
        keep_stroke(terrain, stroke)
    return count


def copy_to_layer(
    source: bpy.types.Object, target: bpy.types.Object, box: Box, name: str, *, cut: bool
) -> Generator[float, None, bpy.types.Object]:
    """Put the work that shows within a box into a new layer of `target`, and return its handle.

    In another terrain it has the same place relative to the root. A cut takes only brush work,
    since a linked shape is its object's. Nothing changes before the last step.
    """
    giving, taking = Revision(source), Revision(target)
    field, size = giving.terrain.field, giving.terrain.field.lattice.voxel_size
    if max(box.shape[1:]) > MAX_SIDE:
        raise KarstError(f"The box may be up to {MAX_SIDE:,} voxels wide")
    ids = {info.id for info in giving.infos if not (cut and info.link)}
    copies = work_in(field, box, ids)
    if not copies:
        raise KarstError(f"There is no {'brush ' * cut}work in the box")
    row = new_row(target)
    infos = [replace(info, entry=row.key) for info in copies.values()]
    if cut:
        keys = {field.edits.layers[key].info.entry for key in copies}
        check_unlocked(source, (e for e in settings_of(source).edit_layers if e.key in keys))
    taking.rows.append(row)
    taking.put(infos)
    yield from taking.rebuild()
    if cut:
        options, point = box_stroke(
            "CUT" if touches_ground(field, box) else "CUT_BURIED", box, size
        )
        fork = field.with_edits((taking if source == target else giving).result)
        stroke = Sculpting(fork, watch_of(source).makings, options, list(copies))
        stroke.extend([point])
        stroke.finish()
        yield from stroke.work()
    if cut and source != target:
        with giving:
            pass
    with taking:
        middle = np.add(box[:3], box[3:]) / 2 * size
        handle = new_handle(target, name, snapped(middle, settings_of(target).voxel_size))
        new_entry(target, row, name, handle)
        for info in infos:
            taking.result.update(info.id, mount=mount_on(handle, target, info.pose))
    return handle
