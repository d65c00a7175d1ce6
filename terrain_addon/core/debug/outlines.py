"""The overlay draws each chunk's outline and label, and the rings and pins, at these places."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..display.chunk import Chunk
from ..display.model import Model
from ..field.field import Field
from ..lattice import CELLS, UNIT, Lattice, Node, Rect, ancestor
from ..policy.plan import Plan
from ..policy.rules import ring_radius

_LOOP_POINTS = 128


def outline(chunk: Chunk, lattice: Lattice, *, whole: bool = False) -> Floats:
    """Return the mesh's own edges on its border, as (2n, 3) ends in metres.

    Unless `whole`, the east and north sides are left to the neighbours that share them.
    """
    points, _, triangles, _ = chunk.surface
    x, y = points[:, 0], points[:, 1]
    sides = np.zeros(len(points), np.uint8)
    for bit, (along, at) in enumerate(zip((x, y, x, y), chunk.spec.rect, strict=True)):
        if whole or bit < 2 or at == lattice.rect[bit]:
            sides[along == at * UNIT] |= 1 << bit
    tails = triangles.ravel()
    corners = np.flatnonzero(sides.take(tails))
    tail, head = tails[corners], tails[corners - corners % 3 + (corners + 1) % 3]
    ends = np.column_stack((tail, head))[sides[tail] & sides[head] != 0]
    return chunk.surface._replace(points=points[ends.ravel()]).positions(lattice.voxel_size)


def anchor(chunk: Chunk, lattice: Lattice) -> list[float]:
    """Return a point of the chunk's topmost surface near its middle, in metres."""
    points = chunk.surface.points
    x0, y0, x1, y1 = (side * UNIT for side in chunk.spec.rect)
    x, y = (x0 + x1) // 2, (y0 + y1) // 2
    top = 0
    if len(points):
        gap = np.maximum(np.abs(points[:, 0] - x), np.abs(points[:, 1] - y))
        top = int(points[gap <= gap.min() + (UNIT << chunk.spec.cell_lod), 2].max())
    return [value * lattice.voxel_size / UNIT for value in (x, y, top)]


class _Entry(NamedTuple):
    lines: Floats
    label: tuple[float, ...]


class Survey:
    """A survey keeps the outlines and labels of a model's chunks, and measures only new chunks.

    Outlines come in sheets, one for each root of the quadtree, so that each is one draw call.
    """

    def __init__(self) -> None:
        self.labels: Floats = np.zeros((0, 5))  # x, y, z and side in metres, and `label_code`
        self.measured = 0  # chunks so far
        self._rebuilt = -1
        self._chunks: dict[Node, Chunk] = {}
        self._sheets: dict[Node, dict[Node, _Entry]] = defaultdict(dict)
        self._labels: dict[Node, Floats] = {}

    def update(self, model: Model) -> dict[Node, Floats]:
        """Take in the model's changes, and return the lines of each sheet that changed."""
        if model.rebuilt == self._rebuilt:
            return {}
        lattice, before = model.field.lattice, self._chunks
        self._rebuilt, self._chunks = model.rebuilt, dict(model.chunks)
        changed = set()
        for node in before.keys() - model.chunks.keys():
            changed.add(root := ancestor(node, lattice.top_lod))
            del self._sheets[root][node]
        for node in [node for node, chunk in model.chunks.items() if before.get(node) is not chunk]:
            chunk, side = model.chunks[node], (CELLS << node[0]) * lattice.voxel_size
            label = (*anchor(chunk, lattice), side, label_code(node[0], chunk.spec.mode))
            changed.add(root := ancestor(node, lattice.top_lod))
            self._sheets[root][node] = _Entry(outline(chunk, lattice), label)
            self.measured += 1
        for root in changed:
            self._labels[root] = np.array([entry.label for entry in self._sheets[root].values()])
        if changed:
            self.labels = np.concatenate(list(self._labels.values()))
        return {r: np.concatenate([e.lines for e in self._sheets[r].values()]) for r in changed}


def label_code(lod: int, mode: str) -> int:
    return 2 * lod + (mode == "MC")


def rings(field: Field, plan: Plan) -> list[Floats]:
    """Return the edge of each ring but the outermost, on the ground, as (2n, 3) ends in metres."""
    if plan.settings.shot or not plan.eyes:
        return []
    angles = np.linspace(0, 2 * np.pi, _LOOP_POINTS + 1)
    circle, eyes = np.column_stack((np.cos(angles), np.sin(angles))), np.array(plan.eyes)[:, :2]
    edges = []
    for ring in range(plan.lattice.top_lod):
        radius = ring_radius(plan.settings, ring)
        ends = _segments(eyes[:, None] + radius * circle)
        # The rings of several eyes run together into one.
        nearest = np.linalg.norm(ends[:, :, None] - eyes, axis=3).min(axis=(1, 2))
        edges.append(_on_ground(field, ends[nearest > radius * 0.999]))
    return edges


def border(field: Field, rect: Rect) -> Floats:
    """Return a rectangle laid on the ground, as (2n, 3) ends in metres."""
    corners = np.array(rect, float)[[(0, 1), (2, 1), (2, 3), (0, 3), (0, 1)],]
    sides = np.linspace(corners[:-1], corners[1:], _LOOP_POINTS // 4 + 1, axis=1)
    return _on_ground(field, _segments(sides))


def _segments(paths: Floats) -> Floats:
    """Turn (paths, points, 2) into (segments, 2 ends, 2)."""
    return np.stack((paths[:, :-1], paths[:, 1:]), axis=2).reshape(-1, 2, 2)


def _on_ground(field: Field, segments: Floats) -> Floats:
    lattice = field.lattice
    inside = (np.abs(segments) <= (lattice.half_x, lattice.half_y)).all(axis=(1, 2))
    ends = segments[inside].reshape(-1, 2)
    heights = field.heights(*np.rint(ends).astype(np.int64).T) / UNIT if len(ends) else ends[:, 0]
    return (np.column_stack((ends, heights)) * lattice.voxel_size).astype(np.float32)
