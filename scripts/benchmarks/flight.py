"""Flying at 100 m/s over 16 km with edits, at 60 ticks a second."""

import math
import time

import numpy as np

from terrain_addon.core.lattice import ancestor
from terrain_addon.scene.roots import settings_of
from terrain_addon.scene.terrain import Terrain, terrain_of

from .harness import figure, update_scene
from .worlds import dig_network, noise, scatter_digs

SPEED, RATE = 100, 60


def position(second: float) -> tuple[float, float, float]:
    """A wide, wavering circle, flown at SPEED."""
    angle = second * SPEED / 2500
    return 2500 * math.cos(angle), 2500 * math.sin(angle) + 100 * math.sin(second / 9), 0


def rings_behind(terrain: Terrain) -> int:
    """The most LODs by which any shown chunk is coarser than the plan wants it."""
    layout, plan = terrain.model.layout, terrain.model.plan
    late = set(plan.split) - layout.split
    return max(
        (sum(ancestor(node, lod) in late for lod in range(node[0], 12)) for node in late), default=0
    )


def tick(terrain: Terrain, second: float, budget: float) -> float:
    """What the timer does for a moving view. Returns its time, without Blender's own update."""
    begin = time.perf_counter()
    terrain_of(terrain.root).look_from([position(second)])
    if not terrain.at_rest:
        terrain.advance(budget)
    return time.perf_counter() - begin


def run() -> None:
    terrain = noise(16384)
    scatter_digs(terrain, 200, 3)
    dig_network(terrain, 1500, 3)
    terrain.look_from([position(0)])
    terrain.show()
    update_scene()
    budget = settings_of(terrain.root).time_budget / 1000
    ticks, updates, behind = [], [], 0
    for frame in range(100 * RATE):
        ticks.append(tick(terrain, frame / RATE, budget))
        begin = time.perf_counter()
        update_scene()
        updates.append(time.perf_counter() - begin)
        behind = max(behind, rings_behind(terrain))
    figure("The 99th percentile of ticks", float(np.percentile(ticks, 99)), limit=1.5 * budget)
    figure("The longest tick", max(ticks))
    figure("Blender's update after a tick, 99th percentile", float(np.percentile(updates, 99)))
    figure("The most rings that the meshes were behind", behind, "{:.0f}".format, 1)
