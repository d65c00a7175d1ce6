"""The scene's Unit Scale.

Blender stores every length in its own units, and shows it multiplied by the Unit Scale. Karst's
settings are such lengths, while its defaults, its limits and the files that it reads and writes
are in metres. This module converts between the two.
"""

import math
from typing import Any

import bpy
import numpy as np


def metres_per_unit(scene: bpy.types.Scene | None = None) -> float:
    """Return the length that the interface shows for one Blender unit, in metres.

    Without `scene`, this is about the current one. Blender stores the scale as a float32, so it is
    rounded here to the number that the user typed.
    """
    scene = scene or bpy.context.scene
    if not scene or not scene.unit_settings or scene.unit_settings.system == "NONE":
        return 1.0
    return float(f"{scene.unit_settings.scale_length:.7g}")


def scale_defaults(struct: Any, *, skip_unsaved: bool = False) -> set[str]:
    """Set each length that was left out to its default in metres, and return their names.

    `struct` is a property group or an operator's properties. With `skip_unsaved`, the SKIP_SAVE
    ones are left out, for operators that work those out themselves.
    """
    unit = metres_per_unit()
    names = {
        prop.identifier
        for prop in (_lengths_of(struct) if unit != 1 else ())
        if not struct.is_property_set(prop.identifier, ghost=False)
        and not (skip_unsaved and prop.is_skip_save)
    }
    for name in names:
        setattr(struct, name, np.divide(getattr(struct, name), unit).tolist())
    return names


def follow_unit_scale(group: Any) -> None:
    """Keep the metres of a group that all scenes share. Its `unit` is the scale that it is in."""
    unit = metres_per_unit()
    if not math.isclose(unit, group.unit, rel_tol=1e-6):
        for name in (prop.identifier for prop in _lengths_of(group)):
            setattr(group, name, getattr(group, name) * group.unit / unit)
        group.unit = unit


def _lengths_of(struct: Any) -> list[Any]:
    """Return the properties that Blender shows multiplied by the Unit Scale."""
    properties = struct.bl_rna.properties
    return [p for p in properties if p.type == "FLOAT" and p.unit in ("LENGTH", "VELOCITY")]
