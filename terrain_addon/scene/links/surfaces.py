"""Surface objects: a region of the terrain as one welded mesh, whatever the view."""

import hashlib
import math
from collections.abc import Sequence
from typing import Any

import bpy

from ...core.errors import KarstError
from ...core.lattice import Lattice, Rect, common
from ...core.lengths import metres
from ...core.materials.weights import vertex_materials
from ...core.meshing.mesher import mesh_region
from ..chunks.chunk_objects import is_displaced, put_back
from ..chunks.look import look_of, write_weights
from ..chunks.mesh_data import fill_mesh
from ..roots import settings_of
from ..runtime.inputs import source_key
from ..runtime.terrain import terrain_of
from ..storage.byte_arrays import new_token
from ..transforms import scale_of
from . import family
from .surface_data import keeping_user_data

MAX_COLUMNS = 1024 * 1024

_DIGEST = "karst_surface"  # on the mesh: a digest of all that it depends on


def add_surface(root: Any, center: Sequence[float], size: Sequence[float]) -> bpy.types.Object:
    """Make a surface object of a region, whose `center` and `size` are in the root's space."""
    terrain = terrain_of(root)
    terrain.check_editable()
    _rect_of(terrain.field.lattice, center, size, min(scale_of(root)[:2]))
    name = f"{root.name} Surface"
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    # The chunks already show this ground, and two copies would flicker through each other.
    obj.display_type, obj.hide_render = "BOUNDS", True
    obj.visible_camera = obj.visible_shadow = obj.visible_diffuse = obj.visible_glossy = False
    obj.lock_location = obj.lock_rotation = obj.lock_scale = (True, True, True)
    family.place_beside(obj, root)
    family.attach(obj, root)
    obj.matrix_parent_inverse.identity()
    family.forget_deleted_surfaces(root)
    surface = settings_of(root).surfaces.add()
    surface.key, surface.center, surface.size, surface.object = new_token(), center, size, obj
    refresh_surface(root, surface)
    return obj


def refresh_surface(root: bpy.types.Object, surface: Any) -> None:
    """Mesh the region again, if anything in it has changed."""
    obj, field, look = surface.object, terrain_of(root).field, look_of(root)
    rect = _rect_of(field.lattice, surface.center, surface.size)
    edits = field.fingerprint(look.rule.read_from(rect, field.lattice.voxel_size))
    state = source_key(settings_of(root)), rect, edits, look.rule, look.palette, look.has_strata
    digest = hashlib.blake2b(repr(state).encode(), digest_size=16).hexdigest()
    if obj.type != "MESH" or obj.mode != "OBJECT" or obj.data.get(_DIGEST) == digest:
        return
    meshed = mesh_region(field, *rect)
    positions = meshed.positions(field.lattice.voxel_size)
    with keeping_user_data(obj):
        fill_mesh(obj.data, positions, meshed.normals, meshed.triangles)
    write_weights(obj.data, positions, vertex_materials(field, meshed, look.rule), look)
    obj.data[_DIGEST] = digest


def reseat_surfaces(root: bpy.types.Object) -> None:
    """Put the surface objects back in the root's space after Object > Apply took them out."""
    for surface in settings_of(root).surfaces:
        obj: Any = surface.object
        if obj and obj.parent and family.is_holder(obj.parent) and is_displaced(obj):
            put_back(obj)
            obj.data.pop(_DIGEST, None)
            refresh_surface(root, surface)


def _rect_of(
    lattice: Lattice, center: Sequence[float], size: Sequence[float], scale: float = 1
) -> Rect:
    """Return the region in voxels. `scale` takes the limit in a message to the user's space."""
    voxel = lattice.voxel_size
    sides = [(center[axis] + way * size[axis] / 2) / voxel for way in (-1, 1) for axis in (0, 1)]
    if not all(map(math.isfinite, sides)):
        raise KarstError("The region's center and size must be finite numbers")
    x0, y0, x1, y1 = map(round, sides)
    x0, y0, x1, y1 = rect = common((x0, y0, x1, y1), lattice.rect)
    if x0 >= x1 or y0 >= y1:
        raise KarstError("The region lies outside the terrain, or is narrower than a voxel")
    # Rounding each side can add a voxel to a region that was asked for at the very limit.
    if min((x1 - x0) * (y1 - y0), size[0] * size[1] / voxel**2 * (1 - 1e-5)) > MAX_COLUMNS:
        side = metres(math.sqrt(MAX_COLUMNS) * voxel * scale)
        raise KarstError(
            f"A surface object may cover up to {side:,.7g} by {side:,.7g} m at this voxel size. "
            "Several of them meet without a seam"
        )
    return rect
