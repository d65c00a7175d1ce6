"""The chunks' labels: one picture of them all, and one draw call for those in view."""

from functools import lru_cache
from typing import Any

import numpy as np
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.debug.labels import place_labels
from ...core.debug.outlines import label_code
from ...core.debug.schemes import LOD_COLOURS
from . import pens
from .pens import gpu

_SIZE = (38, 17)  # pixels at an interface scale of 1
_CODES = 2 * len(LOD_COLOURS)


def label_batch(labels: Floats, view: Matrix, projection: Matrix, viewport: tuple[int, int]) -> Any:
    size = _label_size()
    codes, pixels, depths = place_labels(
        labels, np.array(view), np.array(projection), viewport, size
    )
    low = pixels - (size[0] // 2, 0)
    corners = pens.quads(low, low + size) / viewport * 2 - 1
    cells = np.column_stack((np.zeros(len(codes)), codes))
    return pens.batch_of(
        "TRIS",
        pos=np.column_stack((corners, depths.repeat(6))),
        texCoord=pens.quads(cells, cells + 1) / (1, _CODES),
    )


def draw_labels(batch: Any) -> None:
    texture = atlas(*_label_size()).texture_color
    shader = gpu.shader.from_builtin("IMAGE")
    with gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
        gpu.matrix.load_identity()
        gpu.matrix.load_projection_matrix(Matrix.Identity(4))
        gpu.state.blend_set("NONE")
        shader.uniform_sampler("image", texture)
        batch.draw(shader)


def _label_size() -> tuple[int, int]:
    return round(_SIZE[0] * pens.ui_scale()), round(_SIZE[1] * pens.ui_scale())


@lru_cache(maxsize=1)
def atlas(width: int, height: int) -> Any:
    """Every label, stacked by its code. The 3D view wants a texture's colours linear."""
    picture: Any = gpu.types.GPUOffScreen(width, height * _CODES, format="RGBA16F")
    to_clip = Matrix.Translation((-1, -1, 0)) @ Matrix.Diagonal(
        (2 / width, 2 / (height * _CODES), 1, 1)
    )
    black = (0.0, 0.0, 0.0, 1.0)
    with picture.bind(), gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
        gpu.state.active_framebuffer_get().clear(color=black, depth=1.0)
        gpu.matrix.load_identity()
        gpu.matrix.load_projection_matrix(to_clip)
        pens.set_font(11)
        for lod, colour in enumerate(LOD_COLOURS):
            light = np.dot(colour, (0.21, 0.72, 0.07)) > 0.4
            for mode in ("HM", "MC"):
                text, y = f"{lod} {mode}", label_code(lod, mode) * height
                pens.draw_boxes(pens.boxes([(1, y + 1, width - 1, y + height - 1)], [(*colour, 1)]))
                x = (width - pens.text_width(text)) / 2
                pens.draw_text(text, x, y + 0.27 * height, black if light else pens.WHITE)
    return picture
