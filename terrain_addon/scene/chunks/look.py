"""How chunks are put into a mesh, apart from where their triangles are."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import cast

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.debug.schemes import Scheme
from ...core.debug.seam_parts import Parts, part_of
from ...core.display.chunk import Chunk, mesh_together
from ...core.display.model import Model
from ...core.materials.rule import LAYERS, Rule
from ...core.materials.weights import VertexMaterials, first_four, joined, vertex_materials
from ...core.meshing.surface import join
from ..properties.material_settings import Colour
from ..roots import settings_of
from ..shading.ground_nodes import MORE_WEIGHTS, WEIGHTS
from ..shading.layer_list import layers_of, rule_of
from ..shading.site import BEDDING
from .debug_colours import debug_materials, material_indices, scheme_of
from .mesh_data import checksum, fill_mesh, set_attribute

COLOUR = "karst_color"
"""The active colour attribute, which Solid mode shows."""

SHADE = "karst_shade"
"""The attribute that is 0 on open ground and 1 deep in a cave."""

OWN_ATTRIBUTES = {COLOUR, SHADE, BEDDING, WEIGHTS, *MORE_WEIGHTS}

_GAIN = 4
_CAVE_DARKENING = np.float32(0.6)  # in Solid mode, which has no shadows


@dataclass(frozen=True)
class Look:
    """A look is all that a mesh shows besides its triangles. Changing it meshes no chunk again."""

    material: int  # the `session_uid` of the terrain's material, or 0
    scheme: Scheme | None
    parts: Parts
    rule: Rule
    palette: tuple[Colour, ...]  # by channel
    has_strata: bool


def look_of(root: bpy.types.Object, *, plain: bool = False) -> Look:
    """Return the root's look. A `plain` one is for renders, and lacks the aids to debugging."""
    settings = settings_of(root)
    material = settings.material.session_uid if settings.material else 0
    rule, layers = rule_of(root), layers_of(root)
    colours = {layer.channel: layer.color[:] for layer in layers}
    palette = tuple(colours.get(channel, (0, 0, 0)) for channel in range(rule.width))
    natural = rule, palette, any(layer.strata for layer in layers)
    if plain and not settings.debug_in_renders:
        return Look(material, None, "BOTH", *natural)
    return Look(material, scheme_of(root), cast(Parts, settings.show_parts), *natural)


def slots_for(root: bpy.types.Object, look: Look) -> list[bpy.types.Material | None]:
    return [settings_of(root).material, *(debug_materials(look.scheme) if look.scheme else ())]


def write_chunks(mesh: bpy.types.Mesh, model: Model, chunks: Sequence[Chunk], look: Look) -> int:
    """Fill a mesh with chunks, and return the checksum of its geometry."""
    mesh_together(model.field, chunks)
    chunks = [Chunk(chunk.spec, part_of(chunk.surface, look.parts)) for chunk in chunks]
    surface = join([chunk.surface for chunk in chunks])
    positions = surface.positions(model.field.lattice.voxel_size)
    fill_mesh(mesh, positions, surface.normals, surface.triangles)
    if len(surface.triangles):
        if all(chunk.surface is model.chunks[chunk.spec.node].surface for chunk in chunks):
            found = joined(model.weights.of([c.spec.node for c in chunks], look.rule))
        else:
            model.weights.follow_rule(look.rule)
            found = vertex_materials(model.field, surface, look.rule)
        if look.scheme:
            indices = material_indices(look.scheme, model, chunks)
            set_attribute(mesh, "material_index", "INT", "FACE", indices)
            colours = _opaque([colour for _, colour in look.scheme.colours])[indices - 1]
            _set_colours(mesh, "CORNER", colours.repeat(3, axis=0), found.weights)
        else:
            write_weights(mesh, positions, found, look)
    return checksum(positions, surface.triangles)


def write_weights(
    mesh: bpy.types.Mesh, positions: Floats, found: VertexMaterials, look: Look
) -> None:
    """Give a mesh's vertices what the natural material and Solid mode need.

    An attribute that would be all zero is left out, since that is what a shader reads without it.
    """
    weights, shade = found
    colours = weights @ _lightened(look.palette)
    if shade.any():
        colours[:, :3] *= (1 - shade * _CAVE_DARKENING)[:, None]
        set_attribute(mesh, SHADE, "FLOAT", "POINT", shade)
    _set_colours(mesh, "POINT", colours, weights)
    for name, first in zip(MORE_WEIGHTS, range(len(LAYERS), weights.shape[1], 3), strict=False):
        if (some := weights[:, first : first + 3]).any():
            three = np.zeros((len(weights), 3), np.float32)
            three[:, : some.shape[1]] = some
            set_attribute(mesh, name, "FLOAT_VECTOR", "POINT", three)
    if look.has_strata:
        set_attribute(mesh, BEDDING, "FLOAT", "POINT", look.rule.geology.bedding_offset(positions))


@lru_cache(maxsize=8)
def _lightened(palette: tuple[Colour, ...]) -> Floats:
    """Return the palette lightened, since real ground is too dark under Solid mode's light."""
    colours = _opaque(palette)
    return colours * _GAIN / (1 + colours * (_GAIN - 1))


def _set_colours(mesh: bpy.types.Mesh, domain: str, colours: Floats, weights: Floats) -> None:
    set_attribute(mesh, COLOUR, "FLOAT_COLOR", domain, colours)
    set_attribute(mesh, WEIGHTS, "FLOAT_COLOR", "POINT", first_four(weights))
    mesh.attributes.active_color_name = mesh.attributes.default_color_name = COLOUR


def _opaque(colours: Sequence[Sequence[float]]) -> Floats:
    return np.array([(*colour, 1) for colour in colours], np.float32)
