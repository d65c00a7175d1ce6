"""How chunks are put into a mesh, apart from where their triangles are."""

from collections.abc import Sequence
from dataclasses import dataclass

import bpy

from ..core.meshing.surface import join
from ..core.model import Chunk, Model
from .debug_colours import Scheme, debug_materials, material_indices, scheme_of
from .mesh_data import checksum, fill_mesh, set_attribute
from .roots import settings_of


@dataclass(frozen=True)
class Look:
    """When this changes, every mesh is filled again, though no chunk is meshed again."""

    material: int  # the `session_uid` of the terrain's material, or 0
    scheme: Scheme | None


def look_of(root: bpy.types.Object, *, plain: bool = False) -> Look:
    """With `plain`, as a render shows it: without any aid to debugging."""
    material = settings_of(root).material
    return Look(material.session_uid if material else 0, None if plain else scheme_of(root))


def slots_for(root: bpy.types.Object, look: Look) -> list[bpy.types.Material | None]:
    return [settings_of(root).material, *(debug_materials(look.scheme) if look.scheme else ())]


def write_chunks(mesh: bpy.types.Mesh, model: Model, chunks: Sequence[Chunk], look: Look) -> int:
    """Fill a mesh with chunks. Returns the checksum of its geometry."""
    surface = join([chunk.surface for chunk in chunks])
    positions = surface.positions(model.field.lattice.voxel_size)
    fill_mesh(mesh, positions, surface.normals, surface.triangles)
    if look.scheme and len(surface.triangles):
        indices = material_indices(look.scheme, model, chunks)
        set_attribute(mesh, "material_index", "INT", "FACE", indices)
    return checksum(positions, surface.triangles)
