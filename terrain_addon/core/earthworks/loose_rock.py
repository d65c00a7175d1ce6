"""Taking away the rock that a cutting or a bore leaves afloat in a cave, such as a stalactite."""

import hashlib
from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from ..box import Box
from ..edits.brick import Brick, cell_of, key_of
from ..edits.channels import LOW, OFFSET, VOLUME
from ..generators.extent import world_box
from ..generators.making import packed_bricks
from ..generators.shape import Part
from ..lattice import UNIT
from ..voxel_ops.parts import enclosed
from .banks import Banks
from .strips import hull_of, strip_boxes

_PADDING = 12  # samples around a column of bricks. Rock that goes further counts as rooted.


def loose_rock_parts(banks: Banks, bores: Mapping[Box, Part]) -> Iterator[Part]:
    """List a part for each column of older bricks that the banks or the bores may cut into."""
    if not (len(banks.strips) or bores):
        return
    below = banks.below
    cut = np.hstack(strip_boxes(banks.strips, banks.strips["reach"], world_box(below.lattice)))
    reached = hull_of(np.array([*cut, *bores]))
    columns: dict[tuple[int, int], Box] = {}
    for brick in below.bricks_over(reached.rect):
        place = key_of(OFFSET, brick.box)
        cell = cell_of(OFFSET, place)._replace(z0=brick.box.z0, z1=brick.box.z1)
        columns[place[:2]] = cell.hull(columns.get(place[:2], cell))
    for column in sorted(columns.values()):
        box = column.grown(_PADDING)
        plan = Box.over(box.rect)
        near, met = banks.within(plan), [part for own, part in bores.items() if own.overlap(box)]
        if met or (near.strips["height"] < box.z1).any():
            key = hashlib.blake2b(near.key(plan) + below.fingerprint(plan.rect, VOLUME).encode())
            key.update(b"".join(part.key for part in met))
            yield Part(key.digest(), partial(_bricks, column, near, met))


def _bricks(column: Box, banks: Banks, bores: list[Part]) -> list[Brick]:
    """Turn the loose rock to air. `OFFSET` does that, since `LOW` here belongs to the bores."""
    box, below = column.grown(_PADDING), banks.below
    heights = np.rint(banks.heights(Box.over(box.rect))[0] * UNIT) if len(banks.strips) else None
    values = below.samples(box, heights)
    is_rock = values < 0
    for brick in (brick for bore in bores for brick in bore.make() if brick.channel is LOW):
        if part := brick.box.overlap(box):
            is_rock[part.within(box)] &= brick.values[part.within(brick.box)] < 0
    loose = enclosed(is_rock)[0]
    if not loose.any():
        return []
    loose &= ~enclosed(below.samples(box) < 0)[0]  # What hung there before is the user's.
    return packed_bricks(OFFSET, column, np.where(loose, UNIT - values, 0)[column.within(box)])
