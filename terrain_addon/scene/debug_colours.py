"""Colours that show the policy's decisions, as material slots after the terrain's own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.props import BoolProperty

from ..core.arrays import Ints
from ..core.meshing.surface import TRANSITION
from ..core.model import Chunk, Model
from .changes import on_change
from .materials import new_material
from .roots import settings_of

_MARK = "karst_debug"


class DebugSettings:
    """Mixed into `root.karst`."""

    debug_colors: BoolProperty(  # type: ignore[valid-type]
        name="Debug Colors",
        description="Green heightmap chunks, blue marching-cubes chunks, orange transition faces",
        options=set(),
        update=on_change,
    )


@dataclass(frozen=True)
class Scheme:
    colours: tuple[tuple[str, tuple[float, float, float]], ...]
    pick: Callable[[Model, Chunk], Ints]  # an index into `colours` for each triangle


def _by_mode(model: Model, chunk: Chunk) -> Ints:
    return np.where(chunk.surface.roles & TRANSITION, 2, int(chunk.spec.mode == "MC"))


BY_MODE = Scheme(
    (
        ("Heightmap", (0.1, 0.55, 0.12)),
        ("Marching Cubes", (0.06, 0.25, 0.85)),
        ("Transition", (1.0, 0.35, 0.02)),
    ),
    _by_mode,
)


def scheme_of(root: bpy.types.Object) -> Scheme | None:
    return BY_MODE if settings_of(root).debug_colors else None


def debug_materials(scheme: Scheme) -> list[bpy.types.Material]:
    known = {m.get(_MARK): m for m in bpy.data.materials if not m.library}
    for name, colour in scheme.colours:
        if name not in known:
            known[name] = new_material(f"Karst {name}", colour)
            known[name][_MARK] = name
    return [known[name] for name, _ in scheme.colours]


def is_debug_material(material: bpy.types.Material | None) -> bool:
    return material is not None and _MARK in material


def material_indices(scheme: Scheme, model: Model, chunks: Sequence[Chunk]) -> Ints:
    return np.concatenate([scheme.pick(model, chunk) + 1 for chunk in chunks], dtype=np.int32)
