"""The seam check, on the meshes that are really in the scene."""

from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ...core.arrays import Floats, Ints
from ...core.debug.report import chunk_at
from ...core.debug.seam_parts import part_of
from ...core.display.model import Model, rim_of
from ...core.field.raycast import raycast
from ...core.meshing.check import Faults, find_faults
from ..chunks.chunk_objects import chunk_objects, is_altered, mesh_of
from ..chunks.mesh_data import read_normals, read_positions, read_triangles
from ..roots import settings_of
from ..runtime.terrain import Terrain, terrain_of
from ..transforms import matrix_in_root, world_matrix
from .freeze import set_frozen
from .views import look_at

_CELLS_AWAY = 16
_Piece = tuple[Floats, Floats, Ints]  # positions, normals and triangles
_NOTHING = np.zeros((0, 3), np.float32), np.zeros((0, 3), np.float32), np.zeros((0, 3), np.int32)


def scene_faults(root: bpy.types.Object) -> tuple[Faults, int]:
    """Return the faults, placed in the root's space, and the number of triangles checked."""
    terrain = terrain_of(root)
    hidden = _hidden_part(terrain)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    shown = [obj for obj in chunk_objects(root) if _shows_with(obj, root)]
    pieces = [hidden, *(_read(obj, root, depsgraph) for obj in shown)]
    positions, normals, triangles = zip(*pieces, strict=True)
    firsts = np.cumsum([0, *map(len, positions[:-1])]).tolist()
    corners = np.concatenate([part + first for part, first in zip(triangles, firsts, strict=True)])
    rim = rim_of(terrain.field)
    faults = find_faults(np.concatenate(positions), np.concatenate(normals), corners, rim)
    return faults, len(corners)


def show_faults(terrain: Terrain, faults: Faults, space: Any) -> None:
    """Mark the faults and look at the first. The plan freezes, or the move would rebuild it."""
    assert faults.first is not None
    point = faults.first
    back = _way_to_air(terrain.model, point)
    set_frozen(terrain, True)
    terrain.marked_faults = np.concatenate(list(faults.by_kind().values())).astype(np.float32)
    matrix = world_matrix(terrain.root)
    look_at(space, matrix @ Vector(point.tolist()), matrix.to_3x3() @ Vector(back.tolist()))


def _way_to_air(model: Model, point: Floats) -> Floats:
    """Return the offset from a surface point to an eye that sees its cells, in a cave too."""
    size = model.field.lattice.voxel_size
    node = chunk_at(model, *point[:2].tolist())
    if node is None or not len(model.chunks[node].surface.points):
        return np.array((0, 0, _CELLS_AWAY * size))
    spec, surface = model.chunks[node].spec, model.chunks[node].surface
    normal: Floats = surface.normals[np.abs(surface.positions(size) - point).sum(axis=1).argmin()]
    distance = _CELLS_AWAY * (1 << spec.cell_lod) * size
    if wall := raycast(model.field, point + normal * size, normal, distance):
        distance = 0.8 * (size + wall.distance)
    return normal * distance


def _shows_with(obj: bpy.types.Object, root: bpy.types.Object) -> bool:
    """Tell whether a chunk shows wherever its root does. A hidden terrain is judged as if shown."""
    in_view = obj.visible_get() and obj.display_type not in ("BOUNDS", "WIRE")
    return (in_view or not root.visible_get()) and (root.hide_render or not obj.hide_render)


def _read(obj: bpy.types.Object, root: bpy.types.Object, depsgraph: bpy.types.Depsgraph) -> _Piece:
    """Return a chunk's mesh in the root's space, after its modifiers and constraints."""
    if obj.mode == "EDIT":
        obj.update_from_editmode()
    mesh = mesh_of(obj.evaluated_get(depsgraph) if obj.modifiers and obj.mode != "EDIT" else obj)
    points = read_positions(mesh)
    if is_altered(obj):
        matrix = np.array(matrix_in_root(obj, root), np.float32)
        points = points @ matrix[:3, :3].T + matrix[:3, 3]
    return points, read_normals(mesh), read_triangles(mesh)


def _hidden_part(terrain: Terrain) -> _Piece:
    """Return what the Show setting leaves out of the meshes, which is no fault of theirs."""
    if terrain.pool.look is None and settings_of(terrain.root).show_parts != "BOTH":
        terrain.show()  # the meshes came with the file, and may or may not hold that part
    look = terrain.pool.look
    if look is None or look.parts == "BOTH":
        return _NOTHING
    hidden = part_of(terrain.model.surface(), "MAIN" if look.parts == "SEAMS" else "SEAMS")
    return hidden.positions(terrain.field.lattice.voxel_size), hidden.normals, hidden.triangles
