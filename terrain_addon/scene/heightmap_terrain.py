"""Putting a heightmap under a new terrain or an existing one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, cast

import bpy
import numpy as np

from ..core.arrays import used_vertices
from ..core.errors import KarstError
from ..core.heightmaps.fit import Fit, Scale, fit
from ..core.heightmaps.heightmap import Heightmap, prepare
from ..core.heightmaps.raster import ReadOptions
from ..core.heightmaps.top_surface import top_surface
from .create import new_terrain
from .links.geometry import read_solid
from .roots import check_editable, settings_of
from .runtime.changes import changing
from .storage.heightmap_store import remove_heightmap, store_heightmap
from .transforms import world_matrix
from .units import metres_per_unit


def add_heightmap_terrain(
    context: bpy.types.Context,
    heightmap: Heightmap,
    fitted: Fit,
    name: str,
    detail: float | None = None,
    location: tuple[float, float, float] | None = None,
) -> bpy.types.Object:
    """Add a terrain on the heightmap at `location` or the 3D cursor, and return its root."""
    with _stored(heightmap, name) as text, new_terrain(context) as settings:
        root = cast(bpy.types.Object, settings.id_data)
        root.rotation_euler.z = heightmap.turn
        if location:
            root.location = location
        _assign(settings, text, fitted, detail)
    return root


def current_scale(root: bpy.types.Object) -> Scale:
    settings = settings_of(root)
    low, high = (settings.height_min, settings.height_max) if settings.heightmap else (None, None)
    return Scale(settings.size, low, high, settings.voxel_size).times(metres_per_unit())


def replace_heightmap(
    root: bpy.types.Object, heightmap: Heightmap, fitted: Fit, name: str, detail: float | None
) -> None:
    """Change the ground under a terrain's edits, which stay where they are."""
    check_editable(root)
    old = settings_of(root).heightmap
    with _stored(heightmap, name) as text:
        try:
            with changing(root) as settings:
                _assign(settings, text, fitted, detail)
        except BaseException:
            settings_of(root).heightmap = old
            raise
    if old and old.is_editable and not old.users:
        remove_heightmap(old)


def terrain_from_mesh(
    context: bpy.types.Context, obj: bpy.types.Object, voxel_size: float | None
) -> tuple[Heightmap, Fit]:
    """Make a terrain of the object's top surface, with its modifiers, and hide the object."""
    obj.update_from_editmode()
    local, triangles = read_solid(obj)
    # Loose vertices and edges must not widen the terrain.
    used, triangles = used_vertices(triangles, len(local))
    matrix = np.array(world_matrix(obj), float)
    points = local[used] @ matrix[:3, :3].T
    try:
        raster = top_surface(points * metres_per_unit(), triangles)
        heightmap = prepare(raster, ReadOptions(zeros="GROUND"))
    except KarstError as error:
        raise KarstError(f"Cannot make a terrain of {obj.name}: {error}") from None
    x, y, _ = (points.min(axis=0) + points.max(axis=0)) / 2 + matrix[:3, 3]
    fitted = fit(heightmap, Scale(voxel_size=voxel_size).times(metres_per_unit()))
    add_heightmap_terrain(context, heightmap, fitted, obj.name, None, (x, y, matrix[2, 3]))
    obj.hide_set(True)
    if obj.is_editable:
        obj.hide_render = True
    return heightmap, fitted


@contextmanager
def _stored(heightmap: Heightmap, name: str) -> Iterator[bpy.types.Text]:
    text = store_heightmap(heightmap, name)
    try:
        yield text
    except BaseException:
        remove_heightmap(text)
        raise


def _assign(settings: Any, text: bpy.types.Text, fitted: Fit, detail: float | None) -> None:
    settings.source, settings.heightmap = "HEIGHTMAP", text
    for name, value in asdict(fitted.scale.times(1 / metres_per_unit())).items():
        setattr(settings, name, value)
    if detail is not None:
        settings.detail = detail
