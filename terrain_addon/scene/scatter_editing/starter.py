"""The starter set: ready scatter sets, whose models are made by code."""

from collections.abc import Callable
from math import radians
from typing import Any, NamedTuple

import bpy

from ...core.materials.rule import relief_of
from ...core.props import dripstones, plants, stones
from ...core.props.prop_mesh import PropMesh
from ..roots import check_editable, settings_of
from ..runtime.terrain import terrain_of
from .prop_objects import prop_collection
from .set_list import add_set, free_slots


class Starter(NamedTuple):
    name: str
    description: str
    make: Callable[[int], PropMesh]
    values: dict[str, Any]  # of the set, with lengths in metres
    grows: bool = False  # it ends below the snow line and above the shore line
    is_stone: bool = False  # it takes the hue of the terrain's rock
    make_below: Callable[[int], PropMesh] | None = None


def _values(
    density: float, spacing: float, scale: tuple[float, float], tilt: float, **more: Any
) -> dict[str, Any]:
    sizes = {"scale_min": scale[0], "scale_max": scale[1], "tilt_max": radians(tilt)}
    return {"density": density, "spacing": spacing, **sizes, **more}


def _slope(low: float, high: float) -> dict[str, Any]:
    return {"use_slope": True, "slope_min": radians(low), "slope_max": radians(high)}


def _clumps(clumping: float, size: float) -> dict[str, Any]:
    return {"clumping": clumping, "clump_size": size}


STARTERS = {
    "SPRUCES": Starter(
        "Spruces",
        "Conifers in woods",
        plants.spruce,
        _values(
            0.008, 4, (0.55, 1.25), 3, **_slope(0, 34), **_clumps(0.97, 170), viewport_limit=3000
        ),
        grows=True,
    ),
    "OAKS": Starter(
        "Oaks",
        "Broad-leaved trees in groves on gentle ground",
        plants.oak,
        _values(
            0.002, 8, (0.7, 1.25), 4, **_slope(0, 22), **_clumps(0.9, 110), viewport_limit=1000
        ),
        grows=True,
    ),
    "BUSHES": Starter(
        "Bushes",
        "Shrubs in thickets",
        plants.bush,
        _values(
            0.008,
            1.5,
            (0.5, 1.4),
            8,
            **_slope(0, 36),
            **_clumps(0.9, 22),
            align=0.4,
            viewport_limit=2000,
        ),
        grows=True,
    ),
    "GRASS": Starter(
        "Grass",
        "Tufts that cover gentle ground",
        plants.grass,
        _values(
            2,
            0.3,
            (0.6, 1.25),
            5,
            **_slope(0, 31),
            **_clumps(0.25, 5),
            align=0.9,
            viewport_limit=8000,
        ),
        grows=True,
    ),
    "BOULDERS": Starter(
        "Boulders",
        "Weathered blocks, half sunk in the ground",
        stones.boulder,
        _values(
            0.002,
            3,
            (0.3, 1.6),
            20,
            **_slope(0, 42),
            **_clumps(0.85, 35),
            align=0.9,
            viewport_limit=2000,
        ),
        is_stone=True,
    ),
    "SCREE": Starter(
        "Scree",
        "Sharp stones on the slopes between turf and cliff",
        stones.scree,
        _values(
            0.25,
            0.8,
            (0.5, 1.5),
            3,
            **_slope(32, 44),
            **_clumps(0.7, 14),
            align=1,
            viewport_limit=4000,
        ),
        is_stone=True,
    ),
    "FORMATIONS": Starter(
        "Formations",
        "Stalactites in caves, with stalagmites under them",
        dripstones.stalactites,
        _values(
            0.22,
            0.7,
            (0.3, 1.3),
            0,
            **_clumps(0.85, 6),
            place="CAVE_CEILING",
            fit=True,
            viewport_limit=4000,
        ),
        is_stone=True,
        make_below=dripstones.stalagmites,
    ),
}

_MODELS = 3  # of each kind
_LENGTHS = "spacing", "clump_size"
_TREE_LINE, _TREE_LINE_BLEND = 450.0, 300.0  # metres under the snow line, where the turf thins
_FULL_MOUNTAIN = 1500.0  # metres from the lowest ground to the snow, from which those two hold


def add_starters(root: bpy.types.Object, kinds: list[str]) -> None:
    check_editable(root)
    free_slots(root, len(kinds))  # so that too many are refused before any is added
    for kind in kinds:
        add_set(root, STARTERS[kind].name, **starter_values(root, STARTERS[kind]))


def starter_values(root: bpy.types.Object, starter: Starter) -> dict[str, Any]:
    """Return the settings of a starter's set on this terrain. Its models are made if need be."""
    settings = settings_of(root)
    unit = settings.unit
    values = {
        key: value / unit if key in _LENGTHS else value for key, value in starter.values.items()
    }
    tint = stones.tint_for(settings.rock.color[:]) if starter.is_stone else (1, 1, 1)
    values["collection"] = prop_collection(starter.name, starter.make, _MODELS, unit, tint)
    if starter.make_below:
        values["below"] = prop_collection(
            f"{starter.name} Below", starter.make_below, _MODELS, unit, tint
        )
    values["avoid_way"] = starter.name not in ("Grass", "Scree")
    if starter.grows:
        # A look brings the snow down to fit a small landscape, and the bare belt shrinks with it.
        under_snow = (settings.snow_line - relief_of(terrain_of(root).field)[0]) * unit
        belt = min(max(under_snow, 0) / _FULL_MOUNTAIN, 1) / unit
        blend = _TREE_LINE_BLEND * belt
        values |= {"use_height": True, "height_blend": blend}
        values["height_min"] = settings.shore_line + blend / 2
        values["height_max"] = settings.snow_line - _TREE_LINE * belt
    return values
