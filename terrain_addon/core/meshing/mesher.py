"""This is the way in to the meshers, for chunks by their specs or for any rectangle."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from ..field.field import Field
from ..lattice import FACE_STEPS, Node, Rect, common, nodes_touching, square
from .heightmap_chunks import mesh_heightmaps, mesh_open_ground
from .marching import EarlierSurface, march
from .spec import ChunkSpec, shared_curve
from .surface import Surface, weld_chunks


def mesh_chunks(
    field: Field, specs: Sequence[ChunkSpec], earlier: Mapping[Node, EarlierSurface] | None = None
) -> dict[Node, Surface]:
    """Return the surface of each chunk. Many chunks in one call cost less than one at a time.

    `earlier` saves work and never changes the result. For a heightmap chunk it is a surface that
    differs in its borders only.
    """
    batches = defaultdict(list)
    for spec in specs:
        batches[spec.mode, spec.node[0], spec.shape].append(spec)
    surfaces: dict[Node, Surface] = {}
    for (mode, _, _), batch in batches.items():
        nodes = [spec.node for spec in batch]
        olds = [earlier.get(node) if earlier else None for node in nodes]
        if mode == "MC":
            meshed = march(field, batch, olds)
        else:
            meshed = mesh_heightmaps(field, batch, [old.surface if old else None for old in olds])
        surfaces.update(zip(nodes, meshed, strict=True))
    return surfaces


def region_specs(field: Field, rect: Rect) -> list[ChunkSpec]:
    """Return a rectangle's base chunks, cut to it: marching cubes if edited, else heightmaps."""
    bitmap, rect = field.edits.bitmap, common(rect, field.lattice.rect)
    specs = []
    for node in nodes_touching(rect, 0):
        whole = square(node)
        part = common(whole, rect)
        if part[0] >= part[2] or part[1] >= part[3]:
            continue
        if node in bitmap:
            specs.append(ChunkSpec(node, part, "MC", 0, 0, ()))
            continue
        curves = []
        for (dx, dy), side in zip(FACE_STEPS, (0, 2, 1, 3), strict=True):
            other = (0, node[1] + dx, node[2] + dy)
            marched = part[side] == whole[side] and other in bitmap and field.lattice.holds(other)
            curves += [shared_curve(0, 0, "MC" if marched else "HM", 0)] * 2
        specs.append(ChunkSpec(node, part, "HM", 0, 0, tuple(curves)))
    return specs


def mesh_region(field: Field, x0: int, y0: int, x1: int, y1: int) -> Surface:
    """Mesh a rectangle at full resolution, welded. It is closed against any rectangle beside it."""
    specs = region_specs(field, (x0, y0, x1, y1))
    if specs and all(spec.mode == "HM" and not any(spec.curves) for spec in specs):
        return mesh_open_ground(field, (*specs[0].rect[:2], *specs[-1].rect[2:]))
    return weld_chunks(list(mesh_chunks(field, specs).values()))
