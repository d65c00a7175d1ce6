"""Turning a root's settings into the values that the core takes."""

import json
from collections.abc import Hashable

import bpy

from ...core.errors import KarstError
from ...core.lattice import Lattice
from ...core.policy.pin_limits import check_pins, pin_around
from ...core.policy.settings import Pin, Settings
from ...core.sources.landscape import Landscape
from ...core.sources.source import Flat, HeightSource
from ...core.sources.strata import Strata
from ..properties.source_settings import HEIGHTMAP_SETTINGS, NOISE_SETTINGS
from ..properties.strata_settings import strata_of
from ..properties.terrain_settings import KarstSettings
from ..roots import settings_of
from ..storage.heightmap_store import stored_image
from ..storage.stored_bake import baked_shot
from ..units import metres_per_unit


def source_key(settings: KarstSettings) -> tuple[Hashable, ...]:
    """Return a cheap value that differs whenever `build_source` would give another result."""
    values = [settings.source, settings.size, settings.voxel_size]
    if settings.source == "NOISE":
        values += [getattr(settings, name) for name in NOISE_SETTINGS]
    elif settings.source == "HEIGHTMAP":
        values += [getattr(settings, name) for name in HEIGHTMAP_SETTINGS]
        values.append(settings.heightmap and str(settings.heightmap.get("revision")))
    if (strata := strata_of(settings)) != Strata():  # Saved digests hold with the usual strata.
        values.append(strata)
    return tuple(values)


def build_source(settings: KarstSettings) -> tuple[Lattice, HeightSource]:
    """Return the world's lattice and its heights. Raises KarstError past the limits."""
    voxel = settings.voxel_size
    unit = metres_per_unit()
    accepted = json.loads(settings.accepted or "{}")
    in_use = voxel == accepted.get("voxel_size")
    if settings.source == "HEIGHTMAP":
        image = stored_image(settings)
        return Lattice.of_size(image.size_x, image.size_y, voxel, unit, in_use=in_use), image
    lattice = Lattice.of_size(settings.size, settings.size, voxel, unit, in_use=in_use)
    if settings.source == "FLAT":
        return lattice, Flat()
    if settings.noise_scale * settings.unit < 1 - 1e-6:
        raise KarstError(f"The landscape's Scale must be at least {unit / settings.unit:.6g} m")
    return lattice, Landscape(*(getattr(settings, name) for name in NOISE_SETTINGS))


def pins_of(root: bpy.types.Object, lattice: Lattice) -> tuple[Pin, ...]:
    """Return the enabled pins that lie on the terrain. Raises KarstError past the limits."""
    placed = (
        pin_around(lattice, pin.name, (pin.x, pin.y), (pin.size_x, pin.size_y), pin.lod)
        for pin in settings_of(root).pins
        if pin.enabled
    )
    pins = tuple(filter(None, placed))
    check_pins(pins)
    return pins


def policy_of(root: bpy.types.Object, lattice: Lattice) -> Settings:
    settings = settings_of(root)
    pins, shot = pins_of(root, lattice), baked_shot(root, lattice)
    edit_lod = settings.edit_lod if settings.fixed_edit_lod else None
    return Settings(settings.ring_size, edit_lod, pins, shot, settings.screen_error)
