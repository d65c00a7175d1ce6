"""Remembers a mesh's edge collapses, so that any of them can be undone and most others stay."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Bools, Ints


class CollapseRound(NamedTuple):
    """Each row is a triangle that one of the round's collapses changed or removed."""

    triangle: Ints
    collapse: Ints  # a number that only the rows of that collapse have
    before: list[Array]  # what each of the mesh's arrays held for the triangle


class History:
    """Lists the rounds of collapses of a mesh whose triangles keep their numbers."""

    def __init__(self, triangle_count: int) -> None:
        self._triangle_count = triangle_count
        self._rounds: list[CollapseRound] = []

    def record(self, triangle: Ints, collapse: Ints, arrays: Sequence[Array]) -> None:
        """Save these triangles' rows of the mesh's `arrays`, before a round changes them."""
        before = [array.take(triangle, axis=0) for array in arrays]
        self._rounds.append(CollapseRound(triangle, collapse, before))

    def is_changed(self) -> Bools:
        """Mark the triangles that a collapse has changed or removed."""
        return self._last_rounds() >= 0

    def undo(self, triangles: Ints, arrays: Sequence[Array]) -> Bools:
        """Undo the last collapse of each of these triangles, and mark all that are restored.

        A later collapse that built on an undone one is undone too. What is left is therefore a
        sequence that could have happened, with its topology and its errors.
        """
        restored = np.zeros(self._triangle_count, bool)
        if not len(triangles):
            return restored
        # Every collapse that touches a triangle from this round on is undone.
        since = np.full(self._triangle_count, len(self._rounds))
        last = self._last_rounds()[triangles]
        since[triangles[last >= 0]] = last[last >= 0]
        undone = []
        for number, (triangle, collapse, _) in enumerate(self._rounds):
            rows = np.isin(collapse, collapse[since[triangle] <= number])
            since[triangle[rows]] = np.minimum(since[triangle[rows]], number)
            undone.append(rows)
        for number, rows in reversed(list(enumerate(undone))):
            if rows.any():
                triangle, collapse, before = self._rounds[number]
                restored[triangle[rows]] = True
                for array, saved in zip(arrays, before, strict=True):
                    array[triangle[rows]] = saved[rows]
                kept = [saved[~rows] for saved in before]
                self._rounds[number] = CollapseRound(triangle[~rows], collapse[~rows], kept)
        return restored

    def _last_rounds(self) -> Ints:
        """Find for each triangle the last round that changed it, or -1."""
        last = np.full(self._triangle_count, -1)
        for number, each in enumerate(self._rounds):
            last[each.triangle] = number
        return last
