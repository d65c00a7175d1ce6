"""The ready scenes, as recipes. After a change, run scripts/thumbnails.py.

Lengths are in metres, places are relative to the root, and angles are in degrees.
"""
# ruff: noqa: C408

from typing import NamedTuple

from .scene_steps import (
    ApplyLook,
    DrawCurve,
    Erode,
    Flood,
    GrowCaves,
    Point,
    Scatter,
    SceneStep,
    TraceRivers,
    Values,
)


class ReadyScene(NamedTuple):
    label: str
    description: str
    ground: Values  # settings of `root.karst`
    steps: tuple[SceneStep, ...]
    eye: Point
    target: Point
    sun: tuple[float, float]  # its bearing, clockwise from north, and its height over the horizon


# fmt: off
_ALPINE_VALLEY = ReadyScene(
    "Alpine Valley", "Snowy peaks over spruce woods, streams and a lake",
    dict(preset="MOUNTAINS", seed=7, size=2048, noise_scale=800, noise_height=560),
    (
        Erode("Valleys", dict(preset="MOUNTAINS", sediment=0.8, resolution="513")),
        TraceRivers("Streams", 2, dict(width=10, material_channel=-1)),
        Flood("Lake", (-400, -960, -46)),
        ApplyLook("ALPINE", dict(rock_slope=44, snow_line=170), {
            "Grass": dict(slope_max=42, height_max=110),
            "Heath": dict(slope_max=46),
            "Rock": dict(strata=0.15),
            "Snow": dict(use_height=True, height_min=190, height_max=2000, height_blend=110,
                         use_slope=True, slope_max=54, use_curvature=True, curvature_max=0.1),
        }),
        Scatter("Spruces", "SPRUCES", dict(
            density=0.01, slope_max=42, height_min=-200, height_max=60, height_blend=80,
            clump_size=120, viewport_limit=60_000)),
        Scatter("Boulders", "BOULDERS", dict(viewport_limit=500)),
    ),
    eye=(-480, -880, 20), target=(-290, -100, 85), sun=(115, 28),
)

_KARST_TOWERS = ReadyScene(
    "Karst Towers", "Limestone towers in jungle, with caves and a river that runs through one",
    dict(preset="TOWERS", seed=0, size=1536, noise_scale=600, noise_height=260),
    (
        Erode("Weathering", dict(
            preset="KARST", age=0.05, softness=0, scree_angle=60, karst=0.1, resolution="513")),
        DrawCurve("River Cave", "TUNNEL", [
            (165, 165, 11), (205, 155, 11), (250, 143, 11), (295, 128, 11),
        ], dict(profile="TUBE", width=50, own_height=60, anchor="FLOOR", ledges=0.15,
                formations=0.15)),
        DrawCurve("River", "RIVER", [
            (135, 385, 8, 0.3), (125, 290, 8, 0.6), (120, 205, 8), (165, 165, 10), (205, 155, 10),
            (250, 143, 10), (295, 128, 10), (365, 75, 4, 1.3), (440, 70, 2, 1.6),
            (505, 140, 0, 1.4), (560, 215, 0), (680, 195, -4), (775, 130, -8),
        ], dict(width=20, depth=2.5, bank_angle=22, tunnel_depth=30, material_channel=-1)),
        GrowCaves("Caves", (365, 216, 0), length=700, passage_size=12),
        ApplyLook("TROPICAL_KARST", layers={"Limestone": dict(strata=0.2)}),
        Scatter("Trees", "OAKS", dict(
            density=0.005, spacing=6, scale_min=0.5, scale_max=1.05, slope_max=55, clump_size=70,
            use_water=True, water_min=20, water_max=900, water_blend=20, viewport_limit=12_000)),
        Scatter("Bushes", "BUSHES", dict(slope_max=65, scale_max=2.6, viewport_limit=1000)),
        Scatter("Stalactites", "FORMATIONS", dict(density=0.02, scale_min=0.6, scale_max=2)),
    ),
    eye=(585, 42, 72), target=(240, 138, 58), sun=(150, 32),
)

_DESERT_CANYON = ReadyScene(
    "Desert Canyon", "Banded red cliffs and mesas over a winding river",
    dict(preset="MESAS", seed=7, size=2048, noise_scale=800, noise_height=420,
         strata_thickness=45, strata_dip=0.41),
    (
        Erode("Canyons", dict(preset="CANYONS", age=0.3, resolution="513")),
        TraceRivers("River", 1, dict(width=18, material_channel=-1)),
        ApplyLook("DESERT_CANYON", layers={"Reeds": dict(water_max=7, water_blend=10)}),
        Scatter("Cottonwoods", "OAKS", dict(
            density=0.007, clump_size=40, scale_min=0.5, scale_max=1, use_water=True,
            water_max=24, water_blend=14, viewport_limit=60_000)),
        Scatter("Brush", "BUSHES", dict(density=0.002, scale_max=2.2, viewport_limit=2000)),
        Scatter("Boulders", "BOULDERS", dict(viewport_limit=500)),
    ),
    eye=(-250, -830, -75), target=(-90, -100, -70), sun=(245, 22),
)

_ISLAND = ReadyScene(
    "Island", "A green peak with beaches, in a shallow sea",
    dict(preset="ISLAND", seed=2, size=3072, noise_scale=370, noise_height=290),
    (
        Erode("Ravines", dict(preset="MOUNTAINS", valley_size=150, resolution="1025")),
        Flood("Sea", (-1200, -1200, 0)),
        ApplyLook("TROPICAL_KARST", dict(rock_slope=42), {
            "Sand": dict(color=(0.62, 0.47, 0.25), use_height=True, height_min=-1000,
                         height_max=3.5, height_blend=2.5),
            "Jungle": dict(slope_min=20, slope_max=42, use_height=True, height_min=12),
            "Mud": dict(amount=0),
        }),
        Scatter("Trees", "OAKS", dict(
            density=0.005, spacing=6, slope_max=38, height_min=6, height_max=130, height_blend=4,
            scale_min=0.45, scale_max=0.9, clump_size=70, viewport_limit=100_000)),
        Scatter("Rocks", "BOULDERS", dict(
            scale_max=3, use_height=True, height_min=0, height_max=6, height_blend=2)),
    ),
    eye=(-1090, -230, 165), target=(0, 30, 35), sun=(190, 32),
)
# fmt: on

READY_SCENES = {
    "ALPINE_VALLEY": _ALPINE_VALLEY,
    "KARST_TOWERS": _KARST_TOWERS,
    "DESERT_CANYON": _DESERT_CANYON,
    "ISLAND": _ISLAND,
}
