"""The settings that steer the policy, with the pins that hold regions at one LOD."""

from typing import Any

import bpy

from ...core.policy.pin_limits import MAX_PIN_LOD
from ...core.policy.settings import MAX_EDIT_LOD, MAX_SCREEN_ERROR, Settings
from . import declare


class KarstPin(bpy.types.PropertyGroup):
    signal = "setting_changed"

    name = declare.text("Name", "What the inspector calls this pin")
    enabled = declare.switch("Enabled", "Hold the region at the pin's LOD", default=True)
    lod = declare.integer(
        "LOD",
        "The region's level of detail. Edits and finer neighbors can still raise it",
        min=0,
        max=MAX_PIN_LOD,
    )
    x = declare.length("Center X", "East of the terrain's root", step=400, precision=1)
    y = declare.length("Center Y", "North of the terrain's root", step=400, precision=1)
    size_x = declare.length("Size X", "From west to east", min=0, step=400, precision=1)
    size_y = declare.length("Size Y", "From south to north", min=0, step=400, precision=1)
    accepted = declare.text(
        "Accepted Values",
        "The last values that made a plan, to return to from a refused one",
        hidden=True,
    )


_USUAL_EDIT_LOD = 1


def _is_edit_lod_fixed(settings: Any) -> bool:
    """A file from 0.2.0 stores Edit LOD even if untouched, so only an unusual one was chosen."""
    return bool(settings.edit_lod_chosen or settings.edit_lod != _USUAL_EDIT_LOD)


def _fix_edit_lod(settings: Any, fixed: bool) -> None:
    if not fixed and settings.edit_lod != _USUAL_EDIT_LOD:
        settings.property_unset("edit_lod")
    settings.edit_lod_chosen = fixed


class PolicySettings:
    """These settings of `root.karst` decide how fine each chunk is."""

    signal = "setting_changed"

    ring_size = declare.number(
        "Ring Size",
        "How far full resolution reaches from the view, in chunks of 32 voxels. "
        "Each further ring reaches twice as far",
        default=Settings.ring_size,
        min=0.5,
        soft_max=6.0,
        max=16.0,
        step=50,
        precision=1,
    )
    screen_error = declare.number(
        "Screen Error",
        "Make the ground finer than its ring until it looks within this many pixels of the "
        "true ground. Zero leaves it to the rings",
        default=Settings.screen_error,
        min=0.0,
        soft_max=10.0,
        max=MAX_SCREEN_ERROR,
        subtype="PIXEL",
        step=50,
        precision=1,
    )
    edit_lod_chosen = declare.switch("Edit LOD Chosen", "The user has set Edit LOD", hidden=True)
    fixed_edit_lod = declare.switch(
        "Fixed Edit LOD",
        "Give all edited ground one coarsest LOD. Otherwise each edit gets what its thinnest "
        "rock, its narrowest gap and its error on screen need",
        get=_is_edit_lod_fixed,
        set=_fix_edit_lod,
    )
    edit_lod = declare.integer(
        "Edit LOD",
        "The coarsest LOD of edited ground. At 1, a tunnel 4 voxels wide stays open "
        "from any distance, and each step up doubles that width",
        default=_USUAL_EDIT_LOD,
        min=0,
        max=MAX_EDIT_LOD,
        signal="edit_lod_set",
    )
    time_budget = declare.number(
        "Budget (ms)",
        "Milliseconds of each update that may go to following the view",
        default=8.0,
        min=1.0,
        max=1000.0,
        step=100,
        precision=0,
        signal=None,
    )
    pins = declare.items(KarstPin, "Pins", "Regions held at one LOD")
    active_pin = declare.integer("Active Pin", "The pin that the panel shows", min=0, signal=None)
