"""Reading the user's curves and meshes as Blender evaluates them, in their own space."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import KarstError
from ..chunks.mesh_data import read_positions, read_triangles
from .splines import curve_spline, hair_splines, paths_of

SOLID_TYPES = {"MESH", "CURVE", "FONT", "META", "SURFACE"}

_ALWAYS_ON_SPLINE = {"HOOK", "MESH_DEFORM", "SOFT_BODY"}
_DEFORMING = _ALWAYS_ON_SPLINE | {
    *("ARMATURE", "CAST", "CURVE", "LATTICE", "MESH_CACHE", "SHRINKWRAP"),
    *("SIMPLE_DEFORM", "SMOOTH", "WARP", "WAVE"),
}
_ON_SKIN = {"BEVEL", "EDGE_SPLIT", "SOLIDIFY", "TRIANGULATE", "WELD"}  # these leave the path alone


def read_solid(obj: Any) -> tuple[Floats, Ints]:
    """Points and triangles, after the modifiers."""
    if obj.type not in SOLID_TYPES:
        raise KarstError("A stamp must be a mesh")
    with _evaluated(obj) as (evaluated, _):
        try:
            if mesh := evaluated.to_mesh():
                return read_positions(mesh), read_triangles(mesh)
            return np.zeros((0, 3)), np.zeros((0, 3), np.int32)
        finally:
            evaluated.to_mesh_clear()


def read_paths(obj: Any) -> list[Floats]:
    """Each spline as (n, 4): x, y, z and the point radius. A closed one ends where it began."""
    if obj.type == "CURVES":
        with _evaluated(obj) as (evaluated, _):
            return paths_of(hair_splines(evaluated.data))
    if obj.type != "CURVE":
        raise KarstError("A tunnel must follow a curve")
    _check_modifiers(obj)
    if obj.data.is_editmode or not (obj.modifiers or obj.data.shape_keys):
        return paths_of(map(curve_spline, obj.data.splines))
    with _evaluated(obj) as (evaluated, depsgraph):
        try:
            splines = evaluated.to_curve(depsgraph, apply_modifiers=True).splines
            return paths_of(map(curve_spline, splines))
        finally:
            evaluated.to_curve_clear()


def _check_modifiers(obj: Any) -> None:
    """Blender gives a curve's splines only as far as the modifiers that move control points."""
    unread, generated = None, False
    for modifier in obj.modifiers:
        if not modifier.show_viewport:
            continue
        generated |= modifier.type not in _DEFORMING
        if not generated and (modifier.use_apply_on_spline or modifier.type in _ALWAYS_ON_SPLINE):
            unread = None
        elif modifier.type not in _ON_SKIN:
            unread = unread or modifier
    if unread:
        raise KarstError(
            f"A tunnel cannot follow the modifier '{unread.name}'. Turn it off in the viewport, "
            "or use Apply on Spline, or convert the result to a plain curve"
        )


@contextmanager
def _evaluated(obj: Any) -> Iterator[tuple[Any, bpy.types.Depsgraph]]:
    """Blender runs no modifiers for a disabled object, so a copy stands in for a hidden one."""
    context: Any = bpy.context
    stand_in = None
    if not obj.visible_get() and (obj.modifiers or obj.type != "MESH" or obj.data.shape_keys):
        obj = stand_in = obj.copy()
        stand_in.hide_viewport = False
        context.scene.collection.objects.link(stand_in)
    try:
        depsgraph = context.evaluated_depsgraph_get()
        plain = obj.type == "MESH" and not (stand_in or obj.visible_get())
        yield obj if plain else obj.evaluated_get(depsgraph), depsgraph
    finally:
        if stand_in:
            bpy.data.objects.remove(stand_in)
            context.view_layer.update()
