"""The settings that give a terrain its extent and its landscape."""

import bpy

from ...core.sources.landscape import PRESETS, Landscape
from . import declare

SOURCES = [
    ("NOISE", "Noise", "A landscape made from a seed", 0),
    ("FLAT", "Flat", "Level ground at the height of the root", 1),
    ("HEIGHTMAP", "Heightmap", "Ground from a file or a mesh, kept in the .blend", 2),
]


NOISE_SETTINGS = ("preset", "seed", "noise_scale", "noise_height", "noise_roughness", "noise_warp")
HEIGHTMAP_SETTINGS = ("height_min", "height_max", "detail", "seed")


class SourceSettings:
    """These settings of `root.karst` give the heights. Saved enum numbers must never change."""

    signal = "setting_changed"

    source = declare.choice("Source", "Where the ground's heights come from", items=SOURCES)
    size = declare.length(
        "Size",
        "The terrain's extent from west to east",
        default=4096.0,
        soft_min=16.0,
        soft_max=1e6,
        step=1600,
    )
    voxel_size = declare.length(
        "Voxel Size",
        "The width of the finest cell. A cave needs about four voxels across",
        default=1.0,
        soft_min=0.1,
        soft_max=16.0,
    )
    seed = declare.integer("Seed", "Each seed gives another landscape")

    preset = declare.choice(
        "Preset",
        "The kind of landscape",
        items=[(key, p.label, p.description, n) for n, (key, p) in enumerate(PRESETS.items())],
        default=Landscape.preset,
    )
    noise_scale = declare.length(
        "Scale",
        "The width of the landforms: roughly from a main valley to the next ridge",
        default=Landscape.scale,
        min=1e-6,
        soft_min=50.0,
        soft_max=20_000.0,
        step=500,
    )
    noise_height = declare.length(
        "Height",
        "Roughly how far the summits stand above the valley floors",
        default=Landscape.height,
        min=0.0,
        soft_max=4000.0,
        step=500,
    )
    noise_roughness = declare.share(
        "Roughness", "How much small relief covers the landforms", default=Landscape.roughness
    )
    noise_warp = declare.share(
        "Warp", "How much the valleys and ridges wind", default=Landscape.warp
    )

    heightmap = declare.pointer(
        bpy.types.Text,
        "Heightmap",
        "The data-block that holds the heightmap's samples",
        hidden=True,
    )
    height_min = declare.length(
        "Height Min",
        "The height of black, or of the lowest point in a file of elevations",
        step=100,
    )
    height_max = declare.length(
        "Height Max",
        "The height of white, or of the highest point in a file of elevations",
        step=100,
    )
    detail = declare.share(
        "Detail", "Gullies and rubble invented between a coarse heightmap's samples, on slopes"
    )
