"""Reading the user's curves and meshes as Blender evaluates them, in their own space."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import KarstError
from ..chunks.mesh_data import read_positions, read_triangles

SOLID_TYPES = {"MESH", "CURVE", "FONT", "META", "SURFACE"}

_RESOLUTION = 64  # samples between two control points
_SPLINE = "use_cyclic_u order_u use_endpoint_u use_bezier_u radius_interpolation".split()  # noqa: SIM905
_BEZIER_POINT = {"co": 3, "handle_left": 3, "handle_right": 3, "radius": 1}
_POINT = {"co": 4, "radius": 1}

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
    if obj.type != "CURVE":
        raise KarstError("A tunnel must follow a Bézier, NURBS or poly curve, not hair or a mesh")
    _check_modifiers(obj)
    if obj.data.is_editmode or not (obj.modifiers or obj.data.shape_keys):
        return _paths_of(obj.data)
    with _evaluated(obj) as (evaluated, depsgraph):
        try:
            return _paths_of(evaluated.to_curve(depsgraph, apply_modifiers=True))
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


def _paths_of(curve: Any) -> list[Floats]:
    """Blender gives no radius along a spline, but an extruded one is that wide."""
    paths = []
    scratch: Any = bpy.data.temp_data()
    with scratch as data:
        ribbon = data.curves.new("Ribbon", "CURVE")
        ribbon.dimensions, ribbon.extrude = "3D", 1.0
        ribbon.twist_mode = "Z_UP"  # another twist carries an edit's rounding along the whole curve
        obj = data.objects.new("Ribbon", ribbon)
        for spline in curve.splines:
            ribbon.splines.clear()
            _copy_spline(spline, ribbon.splines.new(spline.type))
            mesh = obj.to_mesh()
            if mesh and mesh.vertices:
                left, right = read_positions(mesh).astype(float).reshape(-1, 2, 3).swapaxes(0, 1)
                radius = np.linalg.norm(left - right, axis=1)
                path = np.column_stack((left + right, radius)) / 2
                paths.append(np.concatenate((path, path[:1])) if spline.use_cyclic_u else path)
            obj.to_mesh_clear()
    return paths


def _copy_spline(spline: Any, copy: Any) -> None:
    name, fields = (
        ("bezier_points", _BEZIER_POINT) if spline.type == "BEZIER" else ("points", _POINT)
    )
    old, new = getattr(spline, name), getattr(copy, name)
    new.add(max(len(old) - 1, 0))
    for field, width in fields.items() if old else ():
        values = np.empty(len(old) * width, np.float32)
        old.foreach_get(field, values)
        if not np.isfinite(values).all():
            raise KarstError("The curve has a position or a radius that is not a finite number")
        new.foreach_set(field, values)
    for setting in _SPLINE:
        setattr(copy, setting, getattr(spline, setting))
    copy.resolution_u = _RESOLUTION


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
