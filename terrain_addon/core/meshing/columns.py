"""The triangles of a whole column of unedited cells, from the case table.

A column's pattern says how many planes each of its four corners rises above the lowest, in a
hexadecimal digit for each. That settles the case of every cell in it.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ..arrays import Ints, ragged
from .cases import CUBE_CORNERS, CUBE_VERTICES, Table, regular_table

NO_COLUMN = 0xFFFF
"""No pattern, since no corner is the lowest. It has no triangles."""
STEEPEST = 15
"""The most planes that a column may rise."""
_SIZES = (5, 9, STEEPEST)  # most ground needs only the smallest table


def patterns_of(corners: Sequence[Ints], lowest: Ints) -> Ints:
    """From int16 planes. The arithmetic wraps, which leaves it exact for columns that have one."""
    a, b, c, d = corners
    packed: Ints = ((d * 16 + c) * 16 + b) * 16 + a - lowest * 0x1111
    return packed.view(np.uint16)


def column_table(rise: int, row: int, stride: int) -> Table:
    """For patterns of up to `rise`, with each triangle's corners as steps in an array of vertices.

    A row holds two triangles, since a column's outline has an even number of vertices. The array
    is indexed by `rank * stride + 2 * sample + axis`, with `row` samples along x. Rank 0 is the
    vertex on the sample's upright edge. The others are those on its edges along x or y, from the
    lowest up. Steps count from the column's first sample.
    """
    return _table(min(size for size in _SIZES if size >= rise), row, stride)


@cache
def _table(rise: int, row: int, stride: int) -> Table:
    tops = np.indices([rise + 1] * 4).reshape(4, -1)[::-1]
    tops = tops[:, tops.min(axis=0) == 0]
    column, z = ragged(tops.max(axis=0) + 1)
    cases = sum((tops[c & 3, column] >= z + (c >> 2)) << c for c in range(8))
    cell, rows = regular_table().expand(np.asarray(cases), np.arange(len(z)))

    steps = np.empty((len(CUBE_VERTICES), len(z)), np.intp)
    for slot, (a, b) in enumerate(CUBE_VERTICES):
        i, j, k = CUBE_CORNERS[a]
        steps[slot] = 2 * (i + j * row)
        if b - a < 4:
            rank = z + k - np.minimum(tops[a & 3], tops[b & 3])[column]
            steps[slot] += rank * stride + b - a - 1
    pairs = steps[regular_table().triangles[rows], cell[:, None]].reshape(-1, 6)
    patterns = 16 ** np.arange(4) @ tops
    counts = np.bincount(patterns[column[cell]], minlength=NO_COLUMN + 1) // 2
    return Table(counts, counts.cumsum() - counts, np.asfortranarray(pairs))
