"""The settings of the terrain's material and of its layers. The numbers of enum items are saved."""

import math
from typing import Any

import bpy

from ...core.edits.channels import MAX_MATERIALS
from ...core.materials.rule import GRASS, ROCK, SNOW, SOIL, Rule
from . import declare
from .declare import listeners
from .rule_settings import rule_properties

Colour = tuple[float, float, float]

IMAGE_ROLES = ("color", "roughness", "normal", "height")
"""A layer has an image for each, such as `color_image`."""

_PATTERNS = (
    ("TURF", "Turf", "Blades of grass in tufts", 4),
    ("MOSS", "Moss", "Soft cushions. At a large scale, they are scrub or a forest's canopy", 5),
    ("EARTH", "Earth", "Clods and small stones", 6),
    ("SCREE", "Scree", "Broken stones. At a small scale, they are gravel", 7),
    ("SAND", "Sand", "Ripples", 8),
    ("CLIFF", "Cliff", "Jointed rock", 9),
    ("FLOWSTONE", "Flowstone", "Calcite that has run down a wall", 10),
    ("DRIFT", "Drift", "Wind-blown snow", 11),
    None,
    ("GRASS", "Basic Grass", "Noise that needs no image", 0),
    ("ROCK", "Basic Rock", "Noise that needs no image", 1),
    ("SOIL", "Basic Soil", "Noise that needs no image", 2),
    ("SNOW", "Basic Snow", "Noise that needs no image", 3),
)


class KarstMaterialRules(rule_properties("setting_changed"), bpy.types.PropertyGroup):  # type: ignore[misc]
    """Where a material layer lies."""


class KarstMaterialLayer(bpy.types.PropertyGroup):
    """One of `root.karst.material_layers`. Saved layers rely on these defaults."""

    signal = "material_changed"

    name = declare.text("Name", "The layer's name", signal=None)
    label = declare.text(
        "Name",
        "The layer's name",
        get=lambda layer: layer.name,
        set=lambda layer, name: setattr(layer, "name", name),
        signal=None,
    )
    channel = declare.integer(
        "Channel",
        "The layer's place in the weights and in the paint, which never changes",
        min=0,
        max=MAX_MATERIALS - 1,
        hidden=True,
    )
    from_look = declare.switch(
        "From a Look", "A ready look added this layer, so the next look may replace it", hidden=True
    )
    rules = declare.pointer(
        KarstMaterialRules,
        "Rules",
        "Where the layer lies over those before it. With no rule, it is only painted",
    )
    amount = declare.share(
        "Amount",
        "The layer's share where its rules hold. A low one gives sparse patches",
        default=1,
        signal="setting_changed",
    )
    pattern = declare.choice(
        "Pattern",
        "What the layer looks like if it has no color image",
        items=_PATTERNS,
        default="EARTH",
    )
    color = declare.vector(
        "Color",
        "The layer's color in Solid mode, and everywhere if it has no color image",
        default=(0.2, 0.17, 0.12),
        subtype="COLOR",
        min=0,
        max=1,
    )
    variation = declare.vector(
        "Variation",
        "Multiplies the color's red, green and blue in patches, and in some strata",
        default=(1.4, 1.25, 1.1),
        min=0,
        max=8,
        soft_max=3,
    )
    scale = declare.length(
        "Scale",
        "The width of one repeat of the images, or of the built-in pattern",
        default=2,
        min=1e-6,
        soft_min=0.01,
        soft_max=100,
    )
    roughness = declare.share(
        "Roughness", "How matt the layer is, if it has no roughness image", default=0.95
    )
    bump = declare.share(
        "Bump",
        "The strength of the normal image, or of the built-in relief",
        default=1,
        soft_max=2,
        max=10,
    )
    strata = declare.share("Strata", "How clearly the beds of rock show where the layer is steep")
    color_image = declare.pointer(
        bpy.types.Image,
        "Color Image",
        "A tiling base color texture, in place of the built-in pattern",
    )
    roughness_image = declare.pointer(
        bpy.types.Image, "Roughness Image", "A tiling roughness texture. It is set to Non-Color"
    )
    normal_image = declare.pointer(
        bpy.types.Image, "Normal Image", "A tiling tangent-space normal map. It is set to Non-Color"
    )
    height_image = declare.pointer(
        bpy.types.Image,
        "Height Image",
        "A tiling height map. Its high parts show first where two layers meet",
    )
    normal_format = declare.choice(
        "Format",
        "Which way the normal image's green points",
        items=(
            ("OPENGL", "OpenGL", "Green is up, as in Blender, Godot and Unity", 0),
            ("DIRECTX", "DirectX", "Green is down, as in Unreal", 1),
        ),
    )
    hide_repeats = declare.switch(
        "Hide Repeats",
        "Shift the images from patch to patch. Turn it off for bricks or planks",
        default=True,
    )


def _layers(owner: Any) -> Any:
    return listeners["material_layers_requested"](owner.id_data)


def _layer_in(channel: int) -> property:
    return property(lambda settings: next(x for x in _layers(settings) if x.channel == channel))


def _named_material(owner: Any) -> str:
    return next((x.name for x in _layers(owner) if x.channel == owner.material_channel), "")


def _name_material(owner: Any, name: str) -> None:
    owner.material_channel = listeners["material_named"]((owner, name))


class NamedMaterial:
    """Mixed into a linked shape, which can name the material layer that lines it."""

    material_channel = declare.integer(
        "Material's Channel",
        "The channel of the material layer, or -1 for none",
        default=-1,
        min=-1,
        max=MAX_MATERIALS - 1,
        hidden=True,
        signal="layer_changed",
    )
    material = declare.text(
        "Material",
        "The material layer on the shape's surface. With none, the rules choose",
        get=_named_material,
        set=_name_material,
        search=lambda owner, context, text: [layer.name for layer in _layers(owner)],
        search_options=set(),
    )


class MaterialSettings:
    """These settings of `root.karst` choose the material, and where each of its layers lies."""

    grass, rock, soil, snow = map(_layer_in, (GRASS, ROCK, SOIL, SNOW))

    signal = "setting_changed"

    material = declare.pointer(bpy.types.Material, "Material", "The material of every chunk")
    material_layers = declare.items(
        KarstMaterialLayer,
        "Material Layers",
        "The materials of the ground. Each one's rules lie over those before it",
    )
    active_material_layer = declare.integer(
        "Active Layer", "The material layer that the panel shows", signal=None
    )
    rock_slope = declare.angle(
        "Rock Slope",
        "Ground steeper than this is bare rock. Summits are bare a little sooner",
        default=Rule.rock_slope,
        min=0,
        max=math.pi / 2,
    )
    snow_line = declare.length(
        "Snow Line",
        "Snow lies above this height over the root, and grass thins out toward it",
        default=Rule.snow_line,
        step=1000,
    )
    shore_line = declare.length(
        "Shore Line",
        "Below this height over the root, gentle ground is soil and not grass",
        default=Rule.shore_line,
        step=100,
    )
