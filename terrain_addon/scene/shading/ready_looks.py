"""The ready looks, as tables of layers' settings.

Lengths are in metres and angles in degrees. Heights and the two lines are shares of the way from
the lowest ground to the highest, so that a look fits any landscape.
"""

from typing import Any, NamedTuple

Layer = dict[str, Any]


class ReadyLook(NamedTuple):
    label: str
    description: str
    rock_slope: float
    snow_line: float | None
    layers: tuple[Layer, ...]  # the first four take the places of grass, rock, soil and snow


def _layer(
    name: str,
    pattern: str,
    color: tuple[float, ...],
    variation: tuple[float, ...],
    scale: float,
    **more: Any,
) -> Layer:
    """`more` has settings and rules. A range is (from, to, blend), and noise is (size, cover)."""
    return dict(name=name, pattern=pattern, color=color, variation=variation, scale=scale, **more)


_SNOW = _layer("Snow", "DRIFT", (0.8, 0.83, 0.88), (1.05, 1.03, 1), 6, roughness=0.55)
_BANKS = {"water": (0, 2.5, 3), "slope": (0, 35, 10)}
_STREAMS = {"flow": (0.3, 1, 0.2), "slope": (0, 40, 10), "place": "SKY"}
_CAVE_ROCK = _layer(
    "Cave Rock", "CLIFF", (0.23, 0.205, 0.17), (1.45, 1.35, 1.2), 4,
    roughness=0.6, strata=0.7, place="CAVE", slope=(33, 180, 14),
)  # fmt: skip
_FLOWSTONE = _layer(
    "Flowstone", "FLOWSTONE", (0.38, 0.265, 0.135), (1.5, 1.8, 2.4), 3.5,
    roughness=0.33, place="CAVE", slope=(35, 115, 25), noise=(8, 0.27),
)  # fmt: skip
_RUBBLE = _layer(
    "Rubble", "SCREE", (0.21, 0.18, 0.14), (1.3, 1.3, 1.3), 2.2,
    roughness=0.7, place="CAVE", slope=(0, 38, 12), noise=(6, 0.4),
)  # fmt: skip

# fmt: off
READY_LOOKS = {
    "ALPINE": ReadyLook("Alpine", "Meadows, scree, grey crags and snow", 36, 0.64, (
        _layer("Grass", "TURF", (0.085, 0.112, 0.036), (1.8, 1.35, 1.4), 1.6,
               place="SKY", slope=(0, 31, 10), height=(-1, 0.52, 0.22)),
        _layer("Rock", "CLIFF", (0.15, 0.148, 0.145), (1.7, 1.55, 1.35), 5,
               roughness=0.8, strata=0.45),
        _layer("Soil", "EARTH", (0.125, 0.112, 0.08), (1.25, 1.25, 1.2), 2.5),
        _SNOW,
        _layer("Heath", "MOSS", (0.032, 0.05, 0.024), (1.9, 1.4, 1.1), 3,
               place="SKY", slope=(12, 40, 12), height=(-1, 0.36, 0.25), noise=(110, 0.5)),
        _layer("Scree", "SCREE", (0.21, 0.2, 0.185), (1.25, 1.17, 1.05), 3,
               place="SKY", slope=(28, 40, 8), height=(0.25, 0.62, 0.15), curvature=(-1, 0, 0.06)),
        _layer("Gravel", "SCREE", (0.27, 0.26, 0.24), (0.8, 0.78, 0.72), 1.5, **_STREAMS),
        _layer("Bank", "SCREE", (0.17, 0.16, 0.145), (1.3, 1.25, 1.1), 1.2,
               roughness=0.6, **_BANKS),
        _RUBBLE,
    )),
    "TEMPERATE": ReadyLook("Temperate", "Pasture, scrub, bare earth and mossy rock", 42, None, (
        _layer("Grass", "TURF", (0.095, 0.135, 0.036), (1.7, 1.3, 1.35), 1.6),
        _layer("Rock", "CLIFF", (0.17, 0.155, 0.13), (1.6, 1.55, 1.45), 4.5,
               roughness=0.8, strata=0.7),
        _layer("Soil", "EARTH", (0.125, 0.088, 0.052), (1.4, 1.4, 1.35), 2.2),
        _SNOW,
        _layer("Dry Grass", "TURF", (0.16, 0.17, 0.052), (1.25, 1.08, 1.2), 1.8, amount=0.8,
               place="SKY", slope=(0, 36, 10), curvature=(-0.01, 1, 0.06), noise=(190, 0.45)),
        _layer("Scrub", "MOSS", (0.042, 0.07, 0.024), (1.8, 1.45, 1.1), 3,
               place="SKY", slope=(11, 47, 12), curvature=(-1, 0.02, 0.08), noise=(130, 0.55)),
        _layer("Gravel", "SCREE", (0.2, 0.18, 0.15), (1.25, 1.2, 1.1), 1.5, **_STREAMS),
        _layer("Mud", "EARTH", (0.07, 0.055, 0.036), (1.4, 1.35, 1.2), 2,
               roughness=0.45, **_BANKS),
        _RUBBLE,
    )),
    "DESERT_CANYON": ReadyLook("Desert Canyon", "Banded red cliffs over talus and sand", 36, None, (
        _layer("Sand", "SAND", (0.42, 0.225, 0.1), (1.15, 1.3, 1.5), 3),
        _layer("Sandstone", "CLIFF", (0.3, 0.115, 0.052), (1.4, 2, 2.3), 6,
               bump=0.75, strata=1),
        _layer("Red Earth", "EARTH", (0.3, 0.135, 0.068), (1.25, 1.45, 1.55), 2.5),
        _layer("Salt", "DRIFT", (0.7, 0.64, 0.55), (1.1, 1.1, 1.1), 4),
        _layer("Desert Pavement", "EARTH", (0.29, 0.165, 0.092), (1.25, 1.35, 1.4), 2,
               place="SKY", slope=(0, 24, 10), noise=(120, 0.5)),
        _layer("Talus", "SCREE", (0.29, 0.13, 0.068), (1.35, 1.7, 1.9), 3,
               strata=0.7, place="SKY", slope=(19, 36, 9)),
        _layer("Stones", "SCREE", (0.26, 0.122, 0.056), (1.3, 1.4, 1.4), 1.6, amount=0.48,
               place="SKY", slope=(0, 20, 10), noise=(45, 0.35)),
        _layer("Wash", "SAND", (0.55, 0.4, 0.25), (1.1, 1.15, 1.2), 2, **_STREAMS),
        _layer("Reeds", "TURF", (0.08, 0.12, 0.03), (1.7, 1.3, 1.2), 2, **_BANKS),
    )),
    "TROPICAL_KARST": ReadyLook("Tropical Karst", "Pale, stained towers in deep green", 55, None, (
        _layer("Grass", "TURF", (0.08, 0.135, 0.034), (1.7, 1.3, 1.3), 1.8),
        _layer("Limestone", "CLIFF", (0.2, 0.195, 0.18), (2.2, 2, 1.65), 5,
               roughness=0.75, strata=0.65),
        _layer("Red Clay", "EARTH", (0.17, 0.085, 0.042), (1.3, 1.4, 1.4), 2.2, roughness=0.7),
        _layer("Sand", "SAND", (0.6, 0.53, 0.4), (1.1, 1.1, 1.1), 2.5),
        _layer("Stain", "FLOWSTONE", (0.06, 0.06, 0.058), (2.6, 2.2, 1.7), 14, roughness=0.6,
               amount=0.7, place="SKY", slope=(62, 130, 10), noise=(22, 0.35)),
        _layer("Jungle", "MOSS", (0.024, 0.052, 0.018), (2.3, 1.8, 1.3), 4, bump=1.2,
               place="SKY", slope=(11, 55, 12)),
        _layer("Creepers", "MOSS", (0.036, 0.066, 0.021), (2, 1.6, 1.1), 3,
               place="SKY", slope=(50, 80, 12), noise=(30, 0.4)),
        _layer("Mud", "EARTH", (0.1, 0.065, 0.036), (1.4, 1.35, 1.2), 2, roughness=0.4, **_BANKS),
        _CAVE_ROCK,
        _FLOWSTONE,
    )),
    "LIMESTONE_CAVE": ReadyLook("Limestone Cave", "Wet rock, calcite and clay", 36, None, (
        _layer("Grass", "TURF", (0.095, 0.125, 0.035), (1.8, 1.35, 1.5), 1.6),
        _layer("Limestone", "CLIFF", (0.235, 0.22, 0.19), (1.6, 1.5, 1.3), 4.5,
               roughness=0.8, strata=0.9),
        _layer("Clay", "EARTH", (0.15, 0.1, 0.058), (1.4, 1.4, 1.35), 2, roughness=0.5),
        _layer("Calcite", "FLOWSTONE", (0.72, 0.68, 0.58), (1.1, 1.1, 1.15), 2, roughness=0.25),
        _layer("Pavement", "CLIFF", (0.27, 0.262, 0.24), (1.25, 1.25, 1.2), 6, amount=0.75,
               place="SKY", curvature=(0.025, 1, 0.05), noise=(110, 0.4)),
        _CAVE_ROCK,
        _RUBBLE,
        _FLOWSTONE,
        _layer("Moss", "MOSS", (0.04, 0.075, 0.016), (1.8, 1.4, 1), 1.2,
               amount=0.7, depth=(1.5, 6, 3), slope=(0, 85, 30), noise=(4, 0.6)),
    )),
}
# fmt: on
