"""Making a shape's bricks, one part at a time, and only the parts that have changed."""

import hashlib
from collections.abc import Generator, Iterable, Mapping

import numpy as np

from ..arrays import Array, Bools, Floats
from ..box import Box
from ..edits.brick import Brick
from ..edits.channels import BAND, HIGH, LOW, OPAQUE, VOLUME, WALL_PAINT, Channel
from ..edits.grid import Grid
from ..field.field import Field
from ..lattice import UNIT, Lattice, Rect
from .shape import Shape, Surroundings

_LINING = 1.75  # voxels to each side of a surface, which covers the corners of its cells

MadeParts = Mapping[bytes, list[Brick]]
"""The bricks of each part of a shape, by the part's key."""


def make_parts(
    shape: Shape, surroundings: Surroundings, earlier: MadeParts
) -> Generator[float, None, MadeParts]:
    """Make the parts whose keys are not in `earlier`, and return all of the shape's parts.

    This yields the share that is done after each new part. It changes neither a terrain nor
    `earlier`, so it can be dropped at any step. A part that is reused keeps the very same bricks.
    """
    parts = list(shape.parts(surroundings))
    new = [part for part in parts if part.key not in earlier]
    made = dict(earlier)
    for done, part in enumerate(new, 1):
        made[part.key] = part.make()
        yield done / len(new)
    return {part.key: made[part.key] for part in parts}


def bricks_in(parts: MadeParts) -> list[Brick]:
    """List the bricks of all the parts."""
    return [brick for bricks in parts.values() for brick in bricks]


def solid_bricks(box: Box, distance: Floats, operation: str, material: int = -1) -> list[Brick]:
    """Return the packed bricks that "CARVE" or "ADD" a solid.

    `distance` is float32 over `box`, in voxels, and negative inside the solid. A `material` from 0
    up is the channel of the paint that lines its surface.
    """
    depth = np.minimum(distance * np.float32(-UNIT), BAND, dtype=np.float32)
    depth[depth <= -BAND] = -np.inf
    channel, values = (HIGH, -depth) if operation == "ADD" else (LOW, depth)
    bricks = packed_bricks(channel, box, values)
    if material >= 0:
        bricks += paint_bricks(box, np.abs(distance) < _LINING, material)
    return bricks


def paint_bricks(box: Box, painted: Bools, material: int) -> list[Brick]:
    """Return the packed bricks that paint some samples of `box` with a material's channel."""
    if not painted.any():
        return []
    return packed_bricks(WALL_PAINT[material], box, painted * np.float32(OPAQUE))


def packed_bricks(channel: Channel, box: Box, values: Floats) -> list[Brick]:
    """Return the bricks that hold `values` over `box`."""
    changes = Grid(channel).rewritten(box, values.reshape(box.shape))
    bricks = [brick for _, brick, _ in changes if brick]
    for brick in bricks:
        brick.pack()
    return bricks


def digest_of_field(field: Field, rect: Rect) -> bytes:
    """Hash the rock over a rectangle, for a shape that reads it: the heights and the edits."""
    read = field.height_grid(rect).tobytes() + field.fingerprint(rect, VOLUME).encode()
    return hashlib.blake2b(read, digest_size=16).digest()


def shape_digest(lattice: Lattice, settings: tuple[object, ...], arrays: Iterable[Array]) -> str:
    """Hash a shape's settings and geometry.

    Files keep this beside the bricks, and a shape whose digest differs is made again on opening.
    """
    extent = lattice.voxel_size, lattice.rect
    digest = hashlib.blake2b(repr((extent, settings)).encode(), digest_size=16)
    for array in arrays:
        digest.update(repr(array.shape).encode() + (array + 0).tobytes())
    return digest.hexdigest()
