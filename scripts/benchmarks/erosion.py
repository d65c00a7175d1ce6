"""Erosion beside fastscapelib, run from coarse to fine on the same ground.

The row for 4,097² takes half a minute of its own, so it needs KARST_LARGE=1.
"""

import importlib
import os
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from terrain_addon.core.arrays import Floats
from terrain_addon.core.erosion.eroded_land import ErodedLand
from terrain_addon.core.erosion.erosion_settings import ErosionSettings
from terrain_addon.core.erosion.packing import pack_land
from terrain_addon.core.erosion.patch import erode_patch
from terrain_addon.core.erosion.sample_grid import SampleGrid, doubled
from terrain_addon.core.erosion.solver import PREVIEW_RESOLUTION, erode
from terrain_addon.core.sources.landscape import Landscape
from terrain_addon.core.steps import finished

from .harness import at_most, faster, figure, megabytes

CELL = 8.0
GROUND = Landscape(seed=811)  # a seed that the erosion was not tuned on
PEER_STEPS = 2  # on each grid; more steps leave its measures much the same


def _seconds(work: Callable[[], object]) -> float:
    begin = time.process_time()
    work()
    return time.process_time() - begin


def karst_erosion(side: int) -> ErodedLand:
    size = (side - 1) * CELL
    return finished(erode(GROUND.heights, (0, 0, size, size), ErosionSettings(), side))


def peer_erosion(side: int, steps: int = PEER_STEPS) -> Floats:
    """Stream power alone, with an uplift that follows the ground."""
    fs: Any = importlib.import_module("fastscapelib")
    count = 65
    cell = CELL * (side - 1) / (count - 1)
    heights = SampleGrid(0, 0, cell, count, count).sample(GROUND.heights)
    heights -= heights.min()
    heights[[0, -1]] = heights[:, [0, -1]] = 0  # its rim is fixed, and a high one would hold lakes
    uplift = (heights + heights.mean()) * 0.05
    while True:
        grid = fs.RasterGrid([count, count], [cell, cell], fs.NodeStatus.FIXED_VALUE)
        graph = fs.FlowGraph(grid, [fs.SingleFlowRouter(), fs.MSTSinkResolver()])
        eroder = fs.SPLEroder(graph, k_coef=1.0, area_exp=0.45, slope_exp=1)
        heights = heights + np.random.default_rng(0).random(heights.shape) * cell * 0.1
        for _ in range(steps):
            heights[1:-1, 1:-1] += uplift[1:-1, 1:-1]
            heights = graph.update_routes(heights).copy()  # with its pits filled
            heights -= eroder.erode(heights, graph.accumulate(1.0), 1.0)
        if count == side:
            return heights
        count, cell = 2 * count - 1, cell / 2
        heights, uplift = (doubled(values, (count, count)) for values in (heights, uplift))


def run() -> None:
    figure("Preview", _seconds(partial(karst_erosion, PREVIEW_RESOLUTION)), limit=1)
    for side in (1025, 2049, 4097) if os.environ.get("KARST_LARGE") else (1025, 2049):
        ours, theirs = (_seconds(partial(work, side)) for work in (karst_erosion, peer_erosion))
        faster(f"Erode {side:,}²", ours, "fastscapelib", theirs, 2 if side > 1025 else 1)
    for side in (1025, 2049):
        tracemalloc.start()
        land = karst_erosion(side)
        peak = tracemalloc.get_traced_memory()[1] / side**2
        tracemalloc.stop()
        figure(f"Peak memory at {side:,}²", peak, lambda size: f"{size:.0f} bytes a sample", 100)
    figure("Saved size at 2,049²", len(pack_land(land)), megabytes)

    x, y = SampleGrid(3000, 3000, 1, 1000, 1000).points()
    ours, theirs = (_seconds(partial(f, x, y)) for f in (land.heights_at, GROUND.heights))
    at_most("A million eroded heights", ours, "The noise landscape", theirs, 1.5)
    for side in (64, 256, 1024):
        patch = SampleGrid(0, 0, 1, side, side).sample(GROUND.heights)
        dab = partial(erode_patch, patch, 1.0, ErosionSettings())
        figure(f"Erode a patch of {side:,}²", min(_seconds(dab) for _ in range(3)))
