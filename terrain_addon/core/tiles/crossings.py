"""Finds the triangles of a tile that cross or touch each other."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Bools, Floats, Ints, ragged
from .fans import cross

BATCH = 1 << 16  # pairs of triangles at a time, which bounds the memory
MAP_SIDE = 128  # squares along a side of the map that tells which places matter


def crossing_pairs(points: Floats, triangles: Ints, suspect: Bools) -> Ints:
    """List, as (k, 2) indices, the pairs of triangles that cross and include a `suspect` one.

    The (3, n) `points` and (m, 3) `triangles` are a whole tile, which is open only at its border.
    Every vertical line passes one more triangle that faces up than down. So where two cross, a
    triangle that does not face up is on the same line, and open ground needs no search.
    """
    corners = points.take(triangles.T, axis=1)  # [axis, corner, triangle]
    low, high = corners.min(axis=1), corners.max(axis=1)
    (ax, bx), (ay, by) = (corners[:2, 1:] - corners[:2, :1]).astype(np.float64)
    near = np.flatnonzero(_near(low, high, ax * by <= ay * bx) & _near(low, high, suspect))
    found = [np.zeros((0, 2), np.intp)]
    if len(near):
        corners = corners.take(near, axis=2).astype(np.float64)
        vertices, suspect = triangles.T.take(near, axis=1), suspect[near]
        normals = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        for a, b in _overlapping_boxes(low.take(near, axis=1), high.take(near, axis=1)):
            wanted = suspect.take(a) | suspect.take(b)
            pairs = _crossing(corners, normals, vertices, a.compress(wanted), b.compress(wanted))
            found.append(near[pairs])
    return np.concatenate(found)


def _near(low: Floats, high: Floats, marked: Bools) -> Bools:
    """Mark at least those of the (3, m) boxes that overlap a marked one when seen from above."""
    if not marked.any():
        return marked
    origin = low[:2].min(axis=1, keepdims=True)
    scale = (MAP_SIDE - 1) / (high[:2] - origin).max()
    x0, y0 = ((low[:2] - origin) * scale).astype(np.intp)
    x1, y1 = ((high[:2] - origin) * scale).astype(np.intp) + 1
    side = MAP_SIDE + 1
    plus = np.stack([x0 * side + y0, x1 * side + y1])
    minus = np.stack([x0 * side + y1, x1 * side + y0])
    # Summing the signed corners paints the boxes, and summing again makes a summed-area table.
    painted, rubbed = (
        np.bincount(at.compress(marked, axis=1).ravel(), minlength=side * side)
        for at in (plus, minus)
    )
    covered = (painted - rubbed).reshape(side, side).cumsum(axis=0).cumsum(axis=1) > 0
    table = np.zeros((side, side), np.intp)
    table[1:, 1:] = covered[:-1, :-1].cumsum(axis=0).cumsum(axis=1)
    near: Bools = table.take(plus).sum(axis=0) > table.take(minus).sum(axis=0)
    return near


def _overlapping_boxes(low: Floats, high: Floats) -> Iterator[tuple[Ints, Ints]]:
    """Yield, in batches, each pair of the (3, m) boxes that overlap, once.

    Space is cut into square shafts along x. Each box is entered in the shafts that it meets, and
    each shaft is swept from west to east.
    """
    origin = low.min(axis=1, keepdims=True)
    low, high = low - origin, high - origin
    width = 2 * (high - low)[1:].mean(dtype=np.float64) + 1
    first, last = (low[1:] / width).astype(np.intp), (high[1:] / width).astype(np.intp)
    rows, planes = last - first + 1
    box, place = ragged(rows * planes)
    plane, row = np.divmod(place, rows[box])
    shaft = (first[1, box] + plane) * (last[0].max() + 1) + first[0, box] + row
    start = shaft * (float(high[0].max()) + 1)
    order = np.argsort(start + low[0, box])
    box, start = box[order], start[order]
    # Two boxes may share several shafts. They are paired in the one where their overlap begins.
    begins = ((row == 0) + 2 * (plane == 0)).astype(np.uint8)[order]
    (x0, y0, z0), (x1, y1, z1) = low.take(box, axis=1), high.take(box, axis=1)
    counts = np.searchsorted(start + x0, start + x1, "right") - np.arange(1, len(box) + 1)
    ends = np.cumsum(counts, dtype=np.intp)
    cuts = np.searchsorted(ends, np.arange(BATCH, ends[-1], BATCH, dtype=np.intp)).tolist()
    for begin, end in zip([0, *cuts], [*cuts, len(box)], strict=True):
        a, step = ragged(counts[begin:end])
        a += begin
        b = a + step + 1
        overlap = begins.take(a) | begins.take(b) == 3
        for lower, upper in ((y0, y1), (z0, z1)):
            overlap &= (lower.take(a) <= upper.take(b)) & (lower.take(b) <= upper.take(a))
        yield box.take(a.compress(overlap)), box.take(b.compress(overlap))


def _crossing(corners: Floats, normals: Floats, vertices: Ints, a: Ints, b: Ints) -> Ints:
    """Keep, as (k, 2), the pairs (a, b) in which an edge of one triangle meets the other.

    `corners` is float64 [axis, corner, triangle], `normals` [axis, triangle] and `vertices`
    [corner, triangle]. An edge that ends in a shared vertex does not count. Positions are whole
    256ths of a voxel, so the signs are exact for triangles up to 512 voxels long.
    """
    same = vertices.take(a, axis=1)[:, None] == vertices.take(b, axis=1)
    (apart,) = (same.sum(axis=(0, 1), dtype=np.int8) < 2).nonzero()
    same = same.take(apart, axis=2)
    a, b, a_own, b_own = a.take(apart), b.take(apart), ~same.any(axis=1), ~same.any(axis=0)
    # Few pairs are left once each triangle has been shown to reach the plane of the other.
    for _ in range(2):
        reaching = np.flatnonzero(_edges_through_plane(corners, normals, a, a_own, b).any(axis=0))
        a, b, a_own, b_own = (part.take(reaching, axis=-1) for part in (b, a, b_own, a_own))
    meet = np.zeros(len(a), bool)
    for one, own, other in ((a, a_own, b), (b, b_own, a)):
        edge, pair = _edges_through_plane(corners, normals, one, own, other).nonzero()
        start = corners[:, edge, one[pair]]
        along = corners[:, (edge + 1) % 3, one[pair]] - start
        target = corners.take(other[pair], axis=2) - start[:, None]
        turns = (cross(target, target[:, (1, 2, 0)]) * along[:, None]).sum(axis=0)
        meet[pair[(turns >= 0).all(axis=0) | (turns <= 0).all(axis=0)]] = True
    return np.stack([a[meet], b[meet]], axis=1)


def _edges_through_plane(
    corners: Floats, normals: Floats, one: Ints, own: Bools, other: Ints
) -> Bools:
    """Mark the [edge, pair] edges of `one` that pass through or end in the plane of `other`.

    `own` marks the [corner, pair] corners that the other triangle does not share.
    """
    offsets = corners.take(one, axis=2)
    offsets -= corners[:, 0].take(other, axis=1)[:, None]
    offsets *= normals.take(other, axis=1)[:, None]
    side = np.sign(offsets.sum(axis=0))
    through: Bools = (side != side[(1, 2, 0),]) & own & own[(1, 2, 0),]
    return through
