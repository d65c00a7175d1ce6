"""A flooded lake, and how little of it an edit can change.

A sea covers the world. So it is flooded again only after an edit beside its water, and materials
and scatter then follow only the squares in which its shore has moved.
"""

import hashlib
import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..box import Box
from ..edits.channels import SOLID_BRICK
from ..lattice import CELLS, MAX_HEIGHT, Rect, common, touches
from ..sources.noise import hash_integers
from .flooding import Flood
from .lake import lake_mesh
from .strips import STRIP
from .water_mesh import WaterMesh

_SQUARE = 4 * CELLS  # voxels along a side
_HEM = 3  # cells of the flood's grid by which the water's mesh may reach in under the shore
_WIDEST_LOOK = 512  # voxels; a wider edit is taken to reach the water


@dataclass(frozen=True, eq=False)
class LakeWater:
    """A lake as it was last flooded. Lengths are in voxels."""

    flood: Flood

    @cached_property
    def mesh(self) -> WaterMesh:
        return lake_mesh(self.flood)

    @cached_property
    def digest(self) -> str:
        """A hash of the mesh and the squares."""
        digest = hashlib.blake2b("".join(self.squares).encode(), digest_size=16)
        for array in self.mesh:
            digest.update(array.tobytes())
        return digest.hexdigest()

    @cached_property
    def shore(self) -> Array:
        """A strip without length or width at each wet vertex that has a dry one beside it."""
        is_wet = self.mesh.depth[self.mesh.quads] > 0
        on_shore = np.unique(self.mesh.quads[is_wet & ~is_wet.all(axis=1, keepdims=True)])
        strips = np.zeros(len(on_shore), STRIP)
        strips["place"] = self.mesh.points[on_shore, None, :2]
        strips["height"], strips["half_width"] = self.flood.level, self._cell / 2
        return strips

    @cached_property
    def squares(self) -> dict[str, Rect]:
        """The squares that hold water, each under a digest of its shore and of what is wet."""
        flood = self.flood
        rows, columns = np.nonzero(np.take(flood.tiles.any(axis=(1, 2)), flood.tile_of))
        tiles = np.array([zlib.crc32(tile.data) for tile in flood.tiles], np.int64)
        west, south = (at // CELLS for at in flood.window[:2])
        caverns = [
            (box.x0, box.y0, zlib.crc32(is_wet.tobytes()))
            for box, _, pools in flood.caverns
            if (is_wet := flood.is_flooded[pools]).any()
        ]
        corners = (columns + west) * CELLS, (rows + south) * CELLS
        marks = (  # rows of x, y and a number for what is there
            np.column_stack((*corners, tiles[flood.tile_of[rows, columns]])),
            np.pad(self.shore["place"][:, 0], ((0, 0), (0, 1))),
            np.reshape(caverns, (-1, 3)),
        )
        x, y, what = np.concatenate(marks).astype(np.int64).T
        hashes = hash_integers(what + hash_integers(x + (y << 16), 0), 1)
        keys, members = np.unique((x // _SQUARE, y // _SQUARE), axis=1, return_inverse=True)
        sums = np.bincount(members.ravel(), hashes).tolist()
        squares = {}
        for (x0, y0), total in zip((keys.T * _SQUARE).tolist(), sums, strict=True):
            box = Box.over((x0, y0, x0 + _SQUARE, y0 + _SQUARE)).grown(self._cell)
            squares[f"{flood.level} {box} {total:.0f}"] = box.rect
        return squares

    def is_reached_by(self, edit: Box) -> bool:
        """Tell whether a change to these samples of the field may change the water.

        Water cannot get into a place that it does not touch, however that is dug out.
        """
        flood = self.flood
        if edit.z0 > -MAX_HEIGHT:
            # A chunk is flooded as a cavern if a brick over it reaches down to the level, and an
            # edit of rock may change the bounds of all of its brick.
            edit = edit.grown(max(SOLID_BRICK))
        if edit.z0 > flood.level + 2:
            return False
        # A cave or a dry hollow changes how the water in all of its chunk is meshed.
        near = edit.grown(_HEM * self._cell + CELLS).rect
        if not touches(near, flood.window):
            return False
        x0, y0, x1, y1 = common(near, flood.window)
        return (
            max(x1 - x0, y1 - y0) > _WIDEST_LOOK
            or bool(flood.wet_at(np.arange(x0, x1 + 1), np.arange(y0, y1 + 1)[:, None]).any())
            or any(
                touches(box.rect, near) and flood.is_flooded[pools].any()
                for box, _, pools in flood.caverns
            )
        )

    @property
    def _cell(self) -> int:
        """The width of a cell of the flood's grid."""
        return int(np.diff(self.flood.xs).max())
