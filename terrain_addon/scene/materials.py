"""The terrain's material, which is always the first of each chunk's, and its four layers."""

import math
from typing import Any

import bpy
from bpy.props import (
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    PointerProperty,
    StringProperty,
)

from ..core.materials.rule import LAYER_NAMES, Rule
from .changes import held, on_change
from .roots import find_root, roots_among, settings_of
from .shading import ground

Colour = tuple[float, float, float]

_MARK = "karst_layers"  # on the node group that Karst writes
_items: dict[tuple[str, ...], list[tuple[str, str, str, int]]] = {}


def _on_layer_change(layer: Any, context: bpy.types.Context) -> None:
    root = layer.id_data
    for image in (layer.normal_image, layer.roughness_image):
        if image and image.is_editable and not image.colorspace_settings.is_data:
            image.colorspace_settings.is_data = True
    if group := _own_group(root):
        ground.build(group, layers_of(root))
    on_change(layer, context)


def _layer_class(name: str, colour: Colour, width: float, mattness: float) -> type:
    """Each layer has defaults of its own, and so a class of its own."""
    common: dict[str, Any] = {"options": set(), "update": _on_layer_change}

    class Layer(bpy.types.PropertyGroup):
        label: StringProperty(name="Name", description="The layer's name", default=name)
        color: FloatVectorProperty(
            name="Color",
            description="The layer's color in Solid mode, and everywhere if it has no color image",
            subtype="COLOR",
            default=colour,
            min=0,
            max=1,
            **common,
        )
        scale: FloatProperty(
            name="Scale",
            description="The width of one repeat of the images, or of the built-in pattern",
            subtype="DISTANCE",
            default=width,
            min=0.01,
            max=100_000,
            soft_max=100,
            **common,
        )
        roughness: FloatProperty(
            name="Roughness",
            description="How matt the layer is, if it has no roughness image",
            subtype="FACTOR",
            default=mattness,
            min=0,
            max=1,
            **common,
        )
        bump: FloatProperty(
            name="Bump",
            description="The strength of the normal image, or of the built-in relief",
            subtype="FACTOR",
            default=1,
            min=0,
            max=10,
            soft_max=2,
            **common,
        )
        color_image: PointerProperty(
            name="Color Image",
            description="A tiling base color texture, in place of the built-in pattern",
            type=bpy.types.Image,
            **common,
        )
        roughness_image: PointerProperty(
            name="Roughness Image",
            description="A tiling roughness texture. It is set to Non-Color",
            type=bpy.types.Image,
            **common,
        )
        normal_image: PointerProperty(
            name="Normal Image",
            description="A tiling tangent-space normal map. It is set to Non-Color",
            type=bpy.types.Image,
            **common,
        )
        normal_format: EnumProperty(
            name="Format",
            description="Which way the normal image's green points",
            items=(
                ("OPENGL", "OpenGL", "Green is up, as in Blender, Godot and Unity", 0),
                ("DIRECTX", "DirectX", "Green is down, as in Unreal", 1),
            ),
            **common,
        )

    Layer.__name__ = f"Karst{name}Layer"
    return Layer


LAYER_CLASSES = (
    _layer_class("Grass", (0.085, 0.12, 0.035), 2.0, 0.95),
    _layer_class("Rock", (0.22, 0.2, 0.17), 4.0, 0.85),
    _layer_class("Soil", (0.19, 0.135, 0.085), 2.0, 0.95),
    _layer_class("Snow", (0.82, 0.84, 0.87), 4.0, 0.6),
)


def layers_of(root: bpy.types.Object) -> list[Any]:
    """The settings of the four layers, in the order of their weights."""
    return [getattr(settings_of(root), name.lower()) for name in LAYER_NAMES]


def layer_items(owner: Any, context: bpy.types.Context | None) -> list[tuple[str, str, str, int]]:
    """Enum items for the layers, by the names that the active terrain gives them."""
    root = find_root(context) if context else None
    labels = tuple(layer.label for layer in layers_of(root)) if root else LAYER_NAMES
    items = [
        (name.upper(), label or name, f"The layer in channel {'RGBA'[index]} of the weights", index)
        for index, (name, label) in enumerate(zip(LAYER_NAMES, labels, strict=True))
    ]
    return _items.setdefault(labels, items)  # Blender keeps no copy of the strings


class MaterialSettings:
    """Mixed into `root.karst`."""

    material: PointerProperty(
        name="Material",
        description="The material of every chunk",
        type=bpy.types.Material,
        update=on_change,
    )
    grass: PointerProperty(name="Grass", description="Gentle, open ground", type=LAYER_CLASSES[0])
    rock: PointerProperty(name="Rock", description="Cliffs and cave walls", type=LAYER_CLASSES[1])
    soil: PointerProperty(name="Soil", description="Cave floors and shores", type=LAYER_CLASSES[2])
    snow: PointerProperty(name="Snow", description="High ground", type=LAYER_CLASSES[3])
    rock_slope: FloatProperty(
        name="Rock Slope",
        description="Ground steeper than this is bare rock. Summits are bare a little sooner",
        subtype="ANGLE",
        default=Rule.rock_slope,
        min=0,
        max=math.pi / 2,
        options=set(),
        update=on_change,
    )
    snow_line: FloatProperty(
        name="Snow Line",
        description="Snow lies above this height over the root, and grass thins out toward it",
        subtype="DISTANCE",
        default=Rule.snow_line,
        step=1000,
        options=set(),
        update=on_change,
    )
    shore_line: FloatProperty(
        name="Shore Line",
        description="Below this height over the root, gentle ground is soil and not grass",
        subtype="DISTANCE",
        default=Rule.shore_line,
        step=100,
        options=set(),
        update=on_change,
    )


def rule_of(root: bpy.types.Object) -> Rule:
    settings = settings_of(root)
    return Rule(settings.rock_slope, settings.snow_line, settings.shore_line)


def new_material(name: str, colour: Colour) -> bpy.types.Material:
    """A matt material that has one colour in every shading mode."""
    material: Any = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    material.diffuse_color, material.roughness = (*colour, 1.0), 0.9
    shader = _shader_of(material)
    shader.inputs["Base Color"].default_value = material.diffuse_color
    shader.inputs["Roughness"].default_value = material.roughness
    return material  # type: ignore[no-any-return]


def natural_material(root: bpy.types.Object) -> bpy.types.Material:
    """A new material for the root's layers. Only its group is ever written again."""
    for layer in layers_of(root):  # stored, so that no later default can change a saved terrain
        for name in ("color", "scale", "roughness", "bump"):
            if not layer.is_property_set(name):
                setattr(layer, name, getattr(layer, name))
    material: Any = new_material("Karst Ground", (0.2, 0.22, 0.12))
    tree, shader = material.node_tree, _shader_of(material)
    node = tree.nodes.new("ShaderNodeGroup")
    node.node_tree = group = ground.new_group()
    node.location = shader.location.x - 260, shader.location.y
    group[_MARK] = True
    ground.build(group, layers_of(root))
    for name in ground.OUTPUTS:
        tree.links.new(node.outputs[name], shader.inputs[name])
    shader.inputs["Specular IOR Level"].default_value = 0.2
    return material  # type: ignore[no-any-return]


def natural_group(material: bpy.types.Material | None) -> Any:
    """The node group that shows the layers, or None in a material of the user's own."""
    return next((node.node_tree for node in _group_nodes(material)), None)


def show_weights(space: Any) -> None:
    """Make a 3D view show the layers' colours in Solid mode, if that still has its default."""
    shading = space.shading if space and space.type == "VIEW_3D" else None
    if shading and (shading.type, shading.color_type) == ("SOLID", "MATERIAL"):
        shading.color_type = "VERTEX"


def _shader_of(material: Any) -> Any:
    return next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")


def _group_nodes(material: Any) -> list[Any]:
    nodes = material.node_tree.nodes if material and material.node_tree else ()
    return [n for n in nodes if n.type == "GROUP" and n.node_tree and n.node_tree.get(_MARK)]


def _own_group(root: bpy.types.Object) -> Any:
    """The root's natural group, first copied if another terrain shares it, as a duplicate does."""
    settings = settings_of(root)
    group = natural_group(settings.material)
    if not group or group.library or settings.material.library:
        return None
    others = [
        settings_of(other).material for other in roots_among(bpy.data.objects) if other != root
    ]
    if group in map(natural_group, others):
        if settings.material in others:
            with held():
                settings.material = settings.material.copy()
        group = group.copy()
        for node in _group_nodes(settings.material):
            node.node_tree = group
    return group
