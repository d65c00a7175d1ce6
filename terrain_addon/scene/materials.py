"""The terrain's material, which is always the first of each chunk's."""

from typing import Any

import bpy
from bpy.props import PointerProperty

from .changes import on_change


class MaterialSettings:
    """Mixed into `root.karst`."""

    material: PointerProperty(  # type: ignore[valid-type]
        name="Material",
        description="The material of every chunk",
        type=bpy.types.Material,
        update=on_change,
    )


def new_material(name: str, colour: tuple[float, float, float]) -> bpy.types.Material:
    """A matt material that has one colour in every shading mode."""
    material: Any = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    material.diffuse_color, material.roughness = (*colour, 1.0), 0.9
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = material.diffuse_color
    shader.inputs["Roughness"].default_value = material.roughness
    return material  # type: ignore[no-any-return]


def natural_material() -> bpy.types.Material:
    return new_material("Karst Ground", (0.25, 0.27, 0.16))
