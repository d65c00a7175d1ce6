"""The inspector and the panels describe a model with these words and figures."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ..box import Box
from ..display.model import Model
from ..edits.channels import VOLUME
from ..lattice import CELLS, FACE_NAMES, FACES, Node, ancestor, parent
from ..lengths import metres
from ..meshing.spec import ChunkSpec
from ..policy.reasons import sentence
from ..policy.rules import edited_chunks_in

_MOST_NAMES = 6


class Census(NamedTuple):
    chunks: Counter[tuple[int, str]]  # by LOD and mode
    triangles: int


_counted: WeakKeyDictionary[Model, tuple[int, Census]] = WeakKeyDictionary()


def census(model: Model) -> Census:
    """Count the chunks and triangles. The result is cached, since a panel asks on every redraw."""
    if model not in _counted or _counted[model][0] != model.rebuilt:
        chunks = model.chunks.values()
        kinds: Counter[tuple[int, str]] = Counter((c.spec.node[0], c.spec.mode) for c in chunks)
        triangles = sum(chunk.triangle_count for chunk in chunks)
        _counted[model] = model.rebuilt, Census(kinds, triangles)
    return _counted[model][1]


def chunk_at(model: Model, x: float, y: float) -> Node | None:
    """Return the shown chunk over a point, which is in metres from the root."""
    lattice = model.field.lattice
    side = CELLS * lattice.voxel_size
    base = (0, math.floor(x / side), math.floor(y / side))
    above = (ancestor(base, lod) for lod in range(lattice.top_lod + 1))
    return next((node for node in above if node in model.chunks), None)


def transition_faces(spec: ChunkSpec) -> list[str]:
    return [FACE_NAMES[face] for face in FACES if spec.finer >> face & 1]


def _thinnest(model: Model, node: Node) -> Iterator[str]:
    """Yield a line each for the thinnest rock and the narrowest gap at a chunk's edits."""
    found = model.ground.thin_places(edited_chunks_in(node, model.plan.edited))
    for name, is_rock in (("Thinnest rock", True), ("Narrowest gap", False)):
        if widths := [w for places in found for w in places.widths[places.is_rock == is_rock][:1]]:
            yield f"{name}: {metres(min(widths) * model.field.lattice.voxel_size):.3g} m"


def describe(model: Model, node: Node, names: Mapping[str, str] | None = None) -> list[str]:
    """Return lines about a shown chunk: a title, its facts, and last the rules behind it.

    `names` has the names of the entries in the list of layers, by their keys.
    """
    spec, surface, plan = model.chunks[node].spec, model.chunks[node].surface, model.plan
    size = metres(plan.lattice.voxel_size)
    planned = node not in plan.split and (
        node[0] == plan.lattice.top_lod or parent(node) in plan.split
    )
    settled = planned and plan.style(node) == (spec.mode, spec.cell_lod)
    return [
        f"LOD {node[0]}, {'marching cubes (MC)' if spec.mode == 'MC' else 'heightmap (HM)'}",
        f"{(CELLS << node[0]) * size:,.6g} m wide, in cells of {(1 << spec.cell_lod) * size:.6g} m",
        f"Transition faces: {', '.join(transition_faces(spec)) or 'none'}",
        f"Edited: {'yes' if node in plan.edited else 'no'}"
        + _layers_over(model, spec, names or {}),
        *_thinnest(model, node),
        f"{len(surface.points):,} vertices, {len(surface.triangles):,} triangles",
        sentence(plan, node) if settled else "It is about to switch, to follow a new plan.",
    ]


def _layers_over(model: Model, spec: ChunkSpec, names: Mapping[str, str]) -> str:
    """Name the layers that hold a chunk volumetric, as the end of a sentence."""
    field, reach = model.field, Box.over(spec.rect).reach
    ids = (key for key, grid in field.grids_over(reach, VOLUME) if grid.bricks_over(reach))
    entries = dict.fromkeys(field.edits.layers[key].info.entry for key in ids)
    found = [names[entry] for entry in entries if entry in names]
    more = f" and {len(found) - _MOST_NAMES} more" if len(found) > _MOST_NAMES else ""
    return f", by {', '.join(found[:_MOST_NAMES])}{more}" if found else ""
