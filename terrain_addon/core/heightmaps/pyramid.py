"""Halving float32 grids. Sample i of the coarse grid lies on sample 2i of the fine."""

import numpy as np

from ..arrays import Floats


def softened(grid: Floats) -> Floats:
    """Blur by 1-2-1 along both axes. A plane stays as it is, up to the rim."""
    for _ in range(2):
        blurred = grid.copy(order="K")
        inner = blurred[1:-1]
        inner *= 2
        inner += grid[:-2]
        inner += grid[2:]
        inner *= 0.25
        grid = blurred.T
    return grid


def halved(grid: Floats) -> Floats:
    """Return every other sample of the blurred grid. An even side first repeats its last one."""
    rows, columns = grid.shape
    odd = np.pad(grid, ((0, 1 - rows % 2), (0, 1 - columns % 2)), "edge")
    return softened(odd)[::2, ::2].copy()
