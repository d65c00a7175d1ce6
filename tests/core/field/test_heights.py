"""Height grids are the same however they were come by."""

import numpy as np

from terrain_addon.core.field.box import Box
from terrain_addon.core.field.landscape import Landscape
from worlds import make_model


def test_a_grid_among_meshed_chunks_is_exact_and_asks_the_source_for_nothing(monkeypatch):
    field, rng = make_model(128, Landscape(scale=90.0)).field, np.random.default_rng(3)
    corners = rng.choice([-34, -33, -32, -31, -2, -1, 0, 1, 2, 17, 31, 32, 33, 34], (300, 2, 2))
    rects = [tuple(np.sort(pair, axis=0).ravel().tolist()) for pair in corners]
    with monkeypatch.context() as patch:
        patch.setattr(field, "source", None)
        grids = field.height_grids(rects)
    for rect, grid in zip(rects, grids, strict=True):
        x, y = np.meshgrid(*(axis.ravel() for axis in Box.over(rect).axes()[:2]))
        assert np.array_equal(grid, field.heights(x.ravel(), y.ravel()).reshape(x.shape))
