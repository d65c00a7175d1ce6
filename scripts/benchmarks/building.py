"""Making terrains, beside Geometry Nodes."""

import statistics
import subprocess
import sys
from functools import partial
from pathlib import Path

import bpy
import numpy as np

from terrain_addon.core.policy.plan import make_plan
from terrain_addon.scene.create import new_terrain
from terrain_addon.scene.runtime.terrain import Terrain

from . import peers
from .harness import (
    at_most,
    empty_scene,
    faster,
    figure,
    karst,
    median,
    megabytes,
    resident_bytes,
    seconds,
)
from .worlds import SEEDS, active, noise, scatter_digs

_ENABLE = """
import atexit, time, bpy, numpy
begin = time.perf_counter()
from terrain_addon import registration
registration.register()
atexit.register(registration.unregister)
print("seconds", time.perf_counter() - begin)
"""


def count(value: float) -> str:
    return f"{value:,.0f}"


def enabling() -> None:
    command, root = [sys.executable, "-c", _ENABLE], Path(__file__).parents[2]
    runs = (subprocess.check_output(command, cwd=root, text=True) for _ in range(3))
    figure(
        "Enabling the add-on",
        statistics.median(float(text.split("seconds")[1].split()[0]) for text in runs),
    )


def memory() -> None:
    before = resident_bytes()
    noise(16384)
    figure("Memory that a 16 km terrain adds", resident_bytes() - before, megabytes, 500e6)


def full_resolution(seed: int) -> None:
    with new_terrain(bpy.context) as settings:
        settings.size, settings.seed, settings.ring_size = 512, seed, 16


def whole_worlds() -> None:
    ours, theirs = [], []
    for seed in SEEDS:
        empty_scene()
        ours.append(seconds(partial(full_resolution, seed)))
        model = active().model
        assert {node[0] for node in model.chunks} == {0}
        relief = int(np.ptp(model.surface().positions(1)[:, 2]))
        empty_scene()
        theirs.append(seconds(partial(peers.noise_volume, 512, relief)))
        assert len(peers.evaluated_positions(bpy.data.objects["Peer"])) > 512**2
    work = "512 m at full resolution, into the scene"
    faster(work, sum(ours) / 3, "Volume Cube into Volume to Mesh", sum(theirs) / 3, 10)

    ours = []
    for seed in SEEDS:
        empty_scene()
        ours.append(seconds(partial(karst.add_terrain, size=4096, seed=seed + 1)))
    empty_scene()
    grid = seconds(partial(peers.noise_grid, 4096))
    assert len(peers.evaluated_positions(bpy.data.objects["Peer"])) == 4097**2
    faster("First view of 4 km", sum(ours) / 3, "A Geometry Nodes grid with noise", grid, 10)


def plain_triangles(terrain: Terrain) -> int:
    """Under the same plan, with 32 cells along every chunk's side."""
    return sum(
        chunk.triangle_count if chunk.spec.mode == "MC" else 2 * 32 * 32
        for chunk in terrain.model.chunks.values()
    )


def scattered() -> None:
    terrain = noise(16384)
    scatter_digs(terrain, 200, 1)
    model = terrain.model
    assert not model.faults()
    work, peer = "Triangles with 200 digs in 16 km", f"{len(model.chunks):,} plain chunks"
    at_most(work, len(model.surface().triangles), peer, plain_triangles(terrain), 0.25, count)
    figure("Objects with 200 digs in 16 km", len(terrain.root.children), count, 499)
    plan = model.plan
    planning = partial(make_plan, plan.lattice, ((40.0, 9.0),), plan.bitmap, plan.settings)
    figure("The policy there, after a move of 40 m", median(partial(planning, plan), 50))
    figure("The policy there, from nothing", median(planning, 5))


def run() -> None:
    memory()
    enabling()
    whole_worlds()
    scattered()
