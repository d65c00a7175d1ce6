"""Turning one instance into an ordinary object."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector

from ...core.errors import KarstError
from ...core.lengths import metres
from ...core.scatter.placement import place
from ...core.scatter.scatter_set import CAVE_CEILING, CAVE_WALL, Instances
from ..links.family import holder_of, place_beside
from ..links.staying import make_stay
from ..roots import settings_of
from ..runtime.terrain import terrain_of
from ..scatter.sets import SetWithModels, SourceModel, scatter_sets_of
from ..shading.layer_list import geology_of
from ..transforms import matrix_in_root

_REACH = 10.0  # metres


def make_real(root: bpy.types.Object, location: Sequence[float], name: str = "") -> Any:
    """Replace the instance nearest to a world position with an object, and return that.

    Only the set `name` is searched, if it is given. The object shares its model's data.
    """
    terrain, settings = terrain_of(root), settings_of(root)
    terrain.check_editable()
    point, reach = terrain.to_local([location])[0], _REACH / settings.unit
    x, y, side = np.array([*point[:2], reach]) / settings.voxel_size
    nearest: list[tuple[float, SetWithModels, Instances]] = []
    for found in scatter_sets_of(root):
        if name in ("", found.name):
            area = x - side, y - side, x + side, y + side
            near = place(terrain.field, found.settings, area, geology_of(root))
            distances = np.linalg.norm(near.positions - point, axis=1)
            if near.total and distances.min() <= reach:
                nearest.append((distances.min(), found, near.take(distances.argmin(keepdims=True))))
    if not nearest:
        raise KarstError(f"No instance stands within {metres(reach):g} m of that place")
    _, found, instance = min(nearest, key=lambda entry: entry[0])
    position, rotation, scale, model, key = (column[0].tolist() for column in instance)
    pose = Matrix.LocRotScale(Vector(position), Quaternion(rotation), Vector([scale] * 3))
    obj = _copy_of(found.models[model], pose, root)
    hangs = found.settings.place == CAVE_CEILING and model < len(found.settings.heights)
    if not hangs and found.settings.place != CAVE_WALL:
        make_stay(root, [obj], [position[2]])
    group = next(each for each in settings.scatter_sets if each.slot == found.settings.slot)
    taken = group.taken.add()
    taken.key, taken.position = key, position
    terrain.scatter.forget_settings()
    terrain.show()
    return obj


def _copy_of(model: SourceModel, pose: Matrix, root: bpy.types.Object) -> bpy.types.Object:
    """Copy a model's objects to a pose in the root's space, and return the leader's copy."""
    holder, copies = holder_of(root), {}
    for source in dict.fromkeys([model.leader, *model.parts]):
        copy = copies[source] = source.copy()
        copy.hide_viewport = copy.hide_render = copy.hide_select = False
        copy.parent_type, copy.matrix_parent_inverse = "OBJECT", Matrix.Identity(4)
        if source == model.leader:
            copy.parent = holder
            frame = matrix_in_root(holder, root).inverted_safe() @ pose
        else:
            copy.parent, frame = copies[model.leader], model.matrix_of(model.leader).inverted_safe()
        copy.matrix_basis = frame @ model.matrix_of(source)
        place_beside(copy, root)
    return copies[model.leader]
