"""The settings that give a terrain its extent and its landscape."""

from collections.abc import Hashable
from typing import Any

from bpy.props import EnumProperty, FloatProperty, IntProperty

from ..core.field.landscape import Landscape
from ..core.field.source import Flat, HeightSource
from ..core.lattice import Lattice
from .changes import on_change

SOURCES = [
    ("NOISE", "Noise", "A landscape made from a seed", 0),
    ("FLAT", "Flat", "Level ground at the height of the root", 1),
]

SIZE: dict[str, Any] = {
    "name": "Size",
    "description": "The terrain's extent from west to east",
    "default": 4096.0,
    "soft_min": 16.0,
    "soft_max": 65536.0,
    "step": 1600,
    "subtype": "DISTANCE",
}
VOXEL_SIZE: dict[str, Any] = {
    "name": "Voxel Size",
    "description": "The width of the finest cell. A cave needs about four voxels across",
    "default": 1.0,
    "soft_min": 0.1,
    "soft_max": 16.0,
    "subtype": "DISTANCE",
}
SEED: dict[str, Any] = {"name": "Seed", "description": "Each seed gives another landscape"}


class SourceSettings:
    """Mixed into `root.karst`. The numbers of enum items are saved, so they never change."""

    source: EnumProperty(  # type: ignore[valid-type]
        name="Source",
        description="Where the ground's heights come from",
        items=SOURCES,
        options=set(),
        update=on_change,
    )
    size: FloatProperty(**SIZE, options=set(), update=on_change)  # type: ignore[valid-type]
    voxel_size: FloatProperty(**VOXEL_SIZE, options=set(), update=on_change)  # type: ignore[valid-type]
    seed: IntProperty(**SEED, options=set(), update=on_change)  # type: ignore[valid-type]


def source_key(settings: Any) -> Hashable:
    """Cheap to make, and different whenever `build_source` would give another result."""
    return settings.source, settings.size, settings.voxel_size, settings.seed


def build_source(settings: Any) -> tuple[Lattice, HeightSource]:
    """Raises KarstError for settings past the limits."""
    lattice = Lattice.of_size(settings.size, settings.size, settings.voxel_size)
    return lattice, Flat() if settings.source == "FLAT" else Landscape(seed=settings.seed)
