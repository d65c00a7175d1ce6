"""From the entry of an erosion layer or a height stamp to its recipe."""

from typing import Any

import bpy

from ...core.edits.layer import Pose
from ...core.erosion.erosion_settings import EROSION_PRESETS, ErosionSettings
from ...core.reliefs.eroded_relief import ErosionRecipe
from ...core.reliefs.ground_patch import GroundPatch
from ...core.reliefs.height_stamp import StampRecipe
from ...core.reliefs.recipe import ReliefRecipe
from ..properties.edit_layers import KarstEditLayer
from ..properties.relief_settings import EROSION_SLIDERS
from ..roots import settings_of

RELIEF_ICONS = {"EROSION": "MOD_OCEAN", "HEIGHT_STAMP": "RNDCURVE"}
"""By the kinds of entry whose layer is a relief."""


def relief_recipe(root: bpy.types.Object, entry: KarstEditLayer, pose: Pose) -> ReliefRecipe:
    """Read the recipe of an entry whose handle is at `pose`. Raises KarstError."""
    erosion = entry.erosion
    if entry.kind == "HEIGHT_STAMP":
        return StampRecipe(_patch_of(entry, pose), entry.patch.mode)
    values = {name: getattr(erosion, name) for name in erosion.bl_rna.properties.keys()}  # noqa: SIM118
    return erosion_recipe(root, values, _patch_of(entry, pose) if erosion.use_region else None)


def erosion_recipe(
    root: bpy.types.Object, values: dict[str, Any], region: GroundPatch | None
) -> ErosionRecipe:
    """Make a recipe of the values of a `KarstErosion`'s properties. Raises KarstError."""
    unit = float(settings_of(root).unit)
    sliders = {name: values[name] for name in EROSION_SLIDERS}
    sliders["valley_size"] *= unit
    settings = ErosionSettings(
        seed=values["seed"],
        sea_level=values["sea_level"] * unit if values["use_sea"] else None,
        **sliders,
    )
    return ErosionRecipe(settings, int(values["resolution"]), region, unit)


def preset_sliders(root: bpy.types.Object, preset: str) -> dict[str, float]:
    """Return what a preset sets the sliders to, in the root's units."""
    sliders = {name: getattr(EROSION_PRESETS[preset].settings, name) for name in EROSION_SLIDERS}
    sliders["valley_size"] /= settings_of(root).unit
    return sliders


def _patch_of(entry: KarstEditLayer, pose: Pose) -> GroundPatch:
    return GroundPatch(pose, entry.patch.outline == "ROUND", entry.patch.edge)
