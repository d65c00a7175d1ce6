"""Holds a tile's mesh while it is being simplified, with what the next step must know."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools, Floats, Ints, used_vertices

# How far a normal or a weight may drift at LOD 0. It keeps painted detail on level ground.
MOST_DRIFT = 0.3


@dataclass(frozen=True)
class Draft:
    """A draft is a mesh over some of the full-resolution vertices. Lengths are in voxels.

    Simplifying only drops vertices and never moves one, so those that stay keep their exact
    position, normal and weights. Float32 holds those exactly, and is the type of all floats here.
    """

    points: Floats  # (3, n)
    shading: Floats  # (3 + materials, n) the normal, then the materials' weights
    locked: Bools  # (n,) on the tile's border
    room: Floats  # (n,) the largest error that leaves nearby caves and walls open
    stuck: Bools  # (n,) its fan folds or lacks room, so it stays as long as its neighbours do
    triangles: Ints  # (m, 3)
    error: Floats  # (m,) an upper bound on the distance to the full-resolution surface, both ways
    drift: Floats  # (m,) how far the shading is from that of the full-resolution surface

    def with_triangles(self, triangles: Ints, error: Floats, drift: Floats) -> "Draft":
        """Swap the triangles, and drop the vertices that they no longer use."""
        used, renumbered = used_vertices(triangles, len(self.locked))
        return replace(
            self,
            points=self.points.take(used, axis=1),
            shading=self.shading.take(used, axis=1),
            locked=self.locked[used],
            room=self.room[used],
            stuck=self.stuck[used],
            triangles=renumbered.astype(np.intp),
            error=error,
            drift=drift,
        )
