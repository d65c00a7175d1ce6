"""Finding the entrances of caves, however they were made."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..field.field import Field
from .floors import Floors
from .graphs import components
from .hollows import groups_of
from .player import Player
from .spans import ChunkMeshes, meshed_spans

_LEAST_CAVE = 10.0  # cubes of the player's height; less air under a roof is only an overhang
_MOUTH_CELL = 3.0  # player's heights; openings in such cells that touch are one entrance


class Entrance(NamedTuple):
    point: Floats  # on the floor, where the roof begins
    outward: Floats  # level, and at most 1 long


def find_entrances(field: Field, player: Player) -> Generator[float, None, list[Entrance]]:
    """List the entrances of the largest cave first, and yield the share that is done."""
    chunks = sorted(node for node in field.edits.bitmap if field.lattice.holds(node))
    meshes, parts = ChunkMeshes(field), []
    for node in chunks:
        x0, y0, x1, y1 = field.lattice.bounds(node)
        rect = x0, y0, x1 - 1, y1 - 1
        parts.append(Floors.of_spans(meshed_spans(meshes, rect, 1)[0], rect))
        yield len(parts) / len(chunks)
    if not parts:
        return []
    floors, _ = Floors.joined(parts)
    (roofed,) = np.isfinite(floors.ceiling).nonzero()
    headroom = floors.ceiling[roofed] - floors.z[roofed]
    cave, inside, outside = groups_of(floors, roofed)
    volumes = np.bincount(cave, headroom)[cave[inside]]
    opening = floors.ceiling[roofed[inside]] - np.maximum(
        floors.z[roofed[inside]], floors.z[outside]
    )
    is_mouth = (volumes >= _LEAST_CAVE * player.height**3) & (opening >= player.height / 2)
    points, volumes = floors.points(roofed[inside[is_mouth]]), volumes[is_mouth]
    outward = (floors.points(outside[is_mouth]) - points) * (1, 1, 0)

    cells, cell = np.unique(points // (_MOUTH_CELL * player.height), axis=0, return_inverse=True)
    first, second = (np.abs(cells[:, None] - cells).max(axis=2) <= 1).nonzero()
    mouth = components(len(cells), first, second)[cell.ravel()]
    entrances = []
    for label in sorted(np.unique(mouth), key=lambda label: -volumes[mouth == label].max()):
        own = points[mouth == label]
        middle = own[np.linalg.norm(own - own.mean(axis=0), axis=1).argmin()]
        entrances.append(Entrance(middle, outward[mouth == label].mean(axis=0)))
    return entrances
