"""Colours that show the policy's decisions, as material slots after the terrain's own."""

from collections.abc import Sequence

import bpy
import numpy as np

from ...core.arrays import Ints
from ...core.debug.schemes import SCHEMES, Scheme
from ...core.display.chunk import Chunk
from ...core.display.model import Model
from ..roots import settings_of
from ..shading.materials import new_material

_MARK = "karst_debug"


def scheme_of(root: bpy.types.Object) -> Scheme | None:
    settings = settings_of(root)
    return SCHEMES[settings.color_by] if settings.debug_colors else None


def debug_materials(scheme: Scheme) -> list[bpy.types.Material]:
    known = {m.get(_MARK): m for m in bpy.data.materials if not m.library}
    for name, colour in scheme.colours:
        if name not in known:
            known[name] = new_material(f"Karst {name}", colour)
            known[name][_MARK] = name
    return [known[name] for name, _ in scheme.colours]


def is_debug_material(material: bpy.types.Material | None) -> bool:
    return material is not None and material.get(_MARK) is not None


def material_indices(scheme: Scheme, model: Model, chunks: Sequence[Chunk]) -> Ints:
    return np.concatenate([scheme.pick(model, chunk) + 1 for chunk in chunks], dtype=np.int32)
