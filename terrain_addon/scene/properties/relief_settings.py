"""The settings of erosion layers and height stamps. The numbers of enum items are saved."""

import math

import bpy

from ...core.erosion.erosion_settings import EROSION_PRESETS, ErosionSettings
from ...core.erosion.solver import RESOLUTIONS
from . import declare

_DEFAULTS = ErosionSettings()

EROSION_PRESET_ITEMS = [
    (key, preset.label, preset.description, number)
    for number, (key, preset) in enumerate(EROSION_PRESETS.items())
]
RESOLUTION_ITEMS = [
    (str(side), f"{side - 1:,}", f"{side:,} samples along the longer side", side)
    for side in RESOLUTIONS
]
STAMP_MODE_ITEMS = [
    ("ADD", "Add", "Add the stamp's rises and hollows to the ground", 0),
    ("HIGHEST", "Highest", "Raise the ground where the stamp is higher, as for a mountain", 1),
    ("LOWEST", "Lowest", "Cut the ground where the stamp is lower, as for a canyon", 2),
    ("REPLACE", "Replace", "Put the stamp in place of the ground", 3),
]
OUTLINE_ITEMS = [
    ("ROUND", "Round", "Fade out towards a circle", 0),
    ("SQUARE", "Square", "Fade out towards the four sides", 1),
]


EROSION_SLIDERS = (
    *("age", "valley_size", "gullies", "softness"),
    *("sediment", "scree_angle", "ledges", "karst"),
)
"""The numbers of `ErosionSettings` that a preset sets."""


class KarstErosion(bpy.types.PropertyGroup):
    signal = "relief_changed"

    preset = declare.choice(
        "Preset",
        "The kind of land. Choosing one sets the sliders and the beds of rock",
        items=EROSION_PRESET_ITEMS,
        signal="erosion_preset_chosen",
    )
    seed = declare.integer("Seed", "Gives other valleys")
    age = declare.share(
        "Age", "Young land keeps its shape, and old land is all valleys", default=_DEFAULTS.age
    )
    valley_size = declare.length(
        "Valley Size",
        "The distance between small valleys. It is at least 1/40 of the land",
        default=_DEFAULTS.valley_size,
        min=1e-3,
        max=1e8,
    )
    gullies = declare.share(
        "Gullies", "How deeply the slopes are furrowed", default=_DEFAULTS.gullies
    )
    softness = declare.share(
        "Softness", "From sharp ridges to rounded hills", default=_DEFAULTS.softness
    )
    sediment = declare.share(
        "Sediment", "How wide valley floors and fans are", default=_DEFAULTS.sediment
    )
    scree_angle = declare.angle(
        "Scree Angle",
        "The slope at which fallen rock comes to rest",
        default=_DEFAULTS.scree_angle,
        min=math.radians(10),
        max=math.radians(60),
    )
    ledges = declare.share(
        "Ledges", "How far the hard beds of rock stand out", default=_DEFAULTS.ledges
    )
    karst = declare.share(
        "Karst", "How many dolines and sinking streams there are", default=_DEFAULTS.karst
    )
    use_sea = declare.switch("Sea", "End the rivers at a sea")
    sea_level = declare.length(
        "Sea Level", "The height above the root at which rivers end. Lower ground is left alone"
    )
    resolution = declare.choice(
        "Resolution",
        "The cells along the longer side. Twice as many take four times as long",
        items=RESOLUTION_ITEMS,
    )
    use_region = declare.switch("Region", "Erode only within the layer's handle")


class KarstGroundPatch(bpy.types.PropertyGroup):
    signal = "relief_changed"

    outline = declare.choice("Outline", "The shape of the ground covered", items=OUTLINE_ITEMS)
    edge = declare.share(
        "Edge", "How much of the way from the rim to the middle is blended", default=0.4
    )
    mode = declare.choice("Mode", "How a stamp meets the ground", items=STAMP_MODE_ITEMS)
