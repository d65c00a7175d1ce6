"""A scheme colours the chunks by the policy's decisions. Colours are linear RGB."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Ints
from ..display.chunk import Chunk
from ..display.model import Model
from ..edits.channels import VOLUME
from ..field.field import Field
from ..lattice import CELLS, FACES, UNIT, Node, square
from ..meshing.surface import TRANSITION
from ..revising.hosts import maker_at

Colour = tuple[float, float, float]

# One for each LOD of the largest world. They alternate light and dark, so neighbours differ.
LOD_COLOURS: tuple[Colour, ...] = (
    (0.8, 0.05, 0.04),
    (0.95, 0.7, 0.05),
    (0.05, 0.4, 0.08),
    (0.2, 0.75, 0.85),
    (0.06, 0.12, 0.7),
    (0.85, 0.4, 0.8),
    (0.3, 0.12, 0.03),
    (0.6, 0.85, 0.35),
    (0.18, 0.04, 0.35),
)
# These are like the colours of Blender's collection icons, which the list of layers shows.
LAYER_COLOURS: tuple[tuple[str, Colour], ...] = (
    ("Red", (0.76, 0.1, 0.09)),
    ("Orange", (0.88, 0.35, 0.08)),
    ("Yellow", (0.88, 0.72, 0.09)),
    ("Green", (0.18, 0.6, 0.18)),
    ("Blue", (0.1, 0.45, 0.82)),
    ("Violet", (0.26, 0.1, 0.7)),
    ("Pink", (0.56, 0.17, 0.48)),
    ("Brown", (0.2, 0.09, 0.05)),
)
_DENSITY_STEPS = (1, 4, 16)


@dataclass(frozen=True)
class Scheme:
    title: str
    colours: tuple[tuple[str, Colour], ...]  # each name is also its material's
    pick: Callable[[Model, Chunk], Ints]  # an index into `colours` for each triangle


def edit_density(field: Field, node: Node) -> float:
    """Return how many voxels edits have written in a node, for each column of its ground."""
    x0, y0, x1, y1 = square(node)
    rect = x0, y0, x1 - 1, y1 - 1
    by_layer: dict[int, int] = {}
    for layer_id, grid in field.grids_over(rect, VOLUME):
        count = sum(np.count_nonzero(b.values != grid.channel.fill) for b in grid.bricks_over(rect))
        # One dig writes the same voxels in several channels.
        by_layer[layer_id] = max(by_layer.get(layer_id, 0), int(count))
    written = sum(by_layer.values())
    return written / (CELLS << node[0]) ** 2


def _by_mode(model: Model, chunk: Chunk) -> Ints:
    spec, (points, _, triangles, roles) = chunk.spec, chunk.surface
    in_transition = roles & TRANSITION != 0
    if spec.mode == "HM":
        # The whole row of cells, with or without a fan: a finer heightmap may need none.
        for face, side in zip(FACES, (0, 2, 1, 3), strict=True):
            if spec.finer >> face & 1:
                in_transition |= (points[:, side % 2] == spec.rect[side] * UNIT)[triangles].any(1)
    return np.where(in_transition, 2, int(spec.mode == "MC"))


def _by_lod(model: Model, chunk: Chunk) -> Ints:
    return np.full(len(chunk.surface.triangles), chunk.spec.node[0])


def _by_edits(model: Model, chunk: Chunk) -> Ints:
    node, step = chunk.spec.node, 0
    if node in model.plan.edited:
        step = 1 + bisect_right(_DENSITY_STEPS, edit_density(model.field, node))
    return np.full(len(chunk.surface.triangles), step)


def _by_layer(model: Model, chunk: Chunk) -> Ints:
    points, normals, triangles, _ = chunk.surface
    ids, inverse = np.unique(maker_at(model.field, points / UNIT, normals), return_inverse=True)
    layers = model.field.edits.layers
    colours = [key and 1 + layers[key].info.colour % len(LAYER_COLOURS) for key in ids.tolist()]
    return np.array(colours, np.int32)[inverse][triangles[:, 0]]


SCHEMES = {
    "LAYER": Scheme(
        "Edit layer",
        (("No Layer", (0.25, 0.25, 0.27)), *((f"{n} Layer", c) for n, c in LAYER_COLOURS)),
        _by_layer,
    ),
    "MODE": Scheme(
        "Mode",
        (
            ("Heightmap", (0.1, 0.55, 0.12)),
            ("Marching Cubes", (0.06, 0.25, 0.85)),
            ("Transition", (1.0, 0.35, 0.02)),
        ),
        _by_mode,
    ),
    "LOD": Scheme("LOD", tuple((f"LOD {n}", c) for n, c in enumerate(LOD_COLOURS)), _by_lod),
    "EDITS": Scheme(
        "Edited voxels per column",
        (
            ("Unedited", (0.25, 0.25, 0.27)),
            ("Under 1", (0.95, 0.85, 0.3)),
            ("1 to 4", (0.95, 0.4, 0.04)),
            ("4 to 16", (0.75, 0.04, 0.04)),
            ("16 or More", (0.3, 0.01, 0.35)),
        ),
        _by_edits,
    ),
}
