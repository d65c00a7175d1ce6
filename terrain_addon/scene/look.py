"""How chunks are put into a mesh, apart from where their triangles are."""

from collections.abc import Sequence
from dataclasses import dataclass

import bpy

from ..core.debug.parts import Parts, part_of
from ..core.debug.schemes import Scheme
from ..core.meshing.surface import join
from ..core.model import Chunk, Model
from .debug_colours import debug_materials, material_indices, scheme_of
from .mesh_data import checksum, fill_mesh, set_attribute
from .roots import settings_of


@dataclass(frozen=True)
class Look:
    """When this changes, every mesh is filled again, though no chunk is meshed again."""

    material: int  # the `session_uid` of the terrain's material, or 0
    scheme: Scheme | None
    parts: Parts


def look_of(root: bpy.types.Object, *, plain: bool = False) -> Look:
    """With `plain`, as a render shows it: without any aid to debugging, unless the user asked."""
    settings = settings_of(root)
    material = settings.material.session_uid if settings.material else 0
    if plain and not settings.debug_in_renders:
        return Look(material, None, "BOTH")
    return Look(material, scheme_of(root), settings.show_parts)


def slots_for(root: bpy.types.Object, look: Look) -> list[bpy.types.Material | None]:
    return [settings_of(root).material, *(debug_materials(look.scheme) if look.scheme else ())]


def write_chunks(mesh: bpy.types.Mesh, model: Model, chunks: Sequence[Chunk], look: Look) -> int:
    """Fill a mesh with chunks. Returns the checksum of its geometry."""
    chunks = [Chunk(spec, part_of(surface, look.parts)) for spec, surface in chunks]
    surface = join([chunk.surface for chunk in chunks])
    positions = surface.positions(model.field.lattice.voxel_size)
    fill_mesh(mesh, positions, surface.normals, surface.triangles)
    if look.scheme and len(surface.triangles):
        indices = material_indices(look.scheme, model, chunks)
        set_attribute(mesh, "material_index", "INT", "FACE", indices)
    return checksum(positions, surface.triangles)
