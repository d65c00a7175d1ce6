"""Marching-cubes chunks: whole, or only the heights at which the field has changed."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from ..field.field import Field
from ..lattice import CELLS, EVERYWHERE, UNIT
from .coarse import Margins
from .regular import regular_cells
from .spec import ChunkSpec
from .surface import EMPTY, Surface, join, weld
from .transition import transition_cells
from .unedited import is_by_sample, unedited_surfaces
from .volume import volumes


class Earlier(NamedTuple):
    """A chunk's surface under the same spec, before the samples from z0 to z1 changed."""

    surface: Surface
    z0: int
    z1: int


def march(
    field: Field, specs: Sequence[ChunkSpec], earlier: Sequence[Earlier | None] = ()
) -> list[Surface]:
    """The surfaces of chunks that have one shape. `earlier` changes only the time it takes."""
    bitmap = field.edits.bitmap
    is_base = specs[0].shape == (0, 0, 0, CELLS, CELLS)
    bare = {i: spec.rect for i, spec in enumerate(specs) if is_base and spec.node not in bitmap}
    made = zip(bare, unedited_surfaces(field, list(bare.values())), strict=True)
    found = {index: surface for index, surface in made if surface}
    if rest := [index for index in range(len(specs)) if index not in found]:
        olds = [earlier[index] if earlier else None for index in rest]
        found.update(zip(rest, _from_volumes(field, [specs[i] for i in rest], olds), strict=True))
    return [found[index] for index in range(len(specs))]


def _from_volumes(
    field: Field, specs: Sequence[ChunkSpec], earlier: Sequence[Earlier | None]
) -> list[Surface]:
    """Without transition cells, a surface is in order of height, so a stretch can be replaced."""
    step = 1 << specs[0].detail
    kept = {
        index: old
        for index, (spec, old) in enumerate(zip(specs, earlier, strict=True))
        if old and not spec.finer and not is_by_sample(old.surface, spec.rect)
    }
    # The triangles below a stretch use its first layer's vertices, which must keep their numbers.
    windows = [
        ((old.z0 - 1) // step * step - step, -(-(old.z1 + 2) // step) * step)
        if (old := kept.get(index))
        else EVERYWHERE
        for index in range(len(specs))
    ]
    parts: list[list[Surface]] = [[] for _ in specs]
    transitions: list[list[Surface]] = [[] for _ in specs]
    for volume in volumes(field, specs, windows):
        margins = Margins(volume) if any(run.spec.finer for run in volume.runs) else None
        for run, surface in zip(volume.runs, regular_cells(volume, margins), strict=True):
            parts[run.chunk].append(_cut(surface, run.z1 - step)[0] if run.overlaps else surface)
        if margins:
            for run, surface in zip(volume.runs, transition_cells(volume, margins), strict=True):
                transitions[run.chunk].append(surface)
    for index, old in kept.items():
        bottom, top = windows[index]
        below, above = _cut(old.surface, bottom)[0], _cut(old.surface, top)[1]
        parts[index] = [part for part in (below, *parts[index], above) if len(part.points)]
    return [
        weld(join(regular + seams)) if spec.finer else join(regular)
        for spec, regular, seams in zip(specs, parts, transitions, strict=True)
    ]


def _cut(surface: Surface, z: int) -> tuple[Surface, Surface]:
    """The layers below a plane, and the rest. The first part only makes sense joined to a rest."""
    points, normals, triangles, roles = surface
    v = bisect_left(points[:, 2], z * UNIT)
    if v in (0, len(points)):
        return (surface, EMPTY) if v else (EMPTY, surface)
    t = bisect_left(triangles, v, key=lambda corners: min(corners.tolist()))
    return (
        Surface(points[:v], normals[:v], triangles[:t], roles[:t]),
        Surface(points[v:], normals[v:], triangles[t:] - v, roles[t:]),
    )
