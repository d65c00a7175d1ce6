"""The largest world with 20,000 edited base chunks, and ten minutes of flying and sculpting."""

import resource
from functools import partial

import numpy as np

from .dab import typical
from .flight import BUDGET, RATE, fly, position, tick
from .harness import (
    at_most,
    figure,
    karst,
    megabytes,
    resident_bytes,
    sculpt,
    seconds,
    update_scene,
)
from .worlds import dig_network, noise, on_ground


def soak() -> None:
    """Ten minutes of ticks, without the pauses between them, and a stroke every two seconds."""
    terrain, sizes = noise(16384), []
    for frame in range(600 * RATE):
        tick(terrain, frame / RATE)
        if frame % (2 * RATE) == 0:
            # Ever the same stretch of ground, so that the edits themselves do not grow for ever.
            ahead = np.array(position(frame / RATE % 150)[:2])
            points = on_ground(terrain.field, np.stack((ahead, ahead + 12))).tolist()
            sculpt(points, brush="DIG" if frame // (150 * RATE) % 2 else "ADD")
        update_scene()
        if (frame + 1) % (120 * RATE) == 0:
            sizes.append(resident_bytes())
    figure("Memory after 2 minutes of flying and sculpting", sizes[0], megabytes)
    at_most("After 10 minutes", sizes[-1], "After 6 minutes", sizes[2], 1.05, megabytes)


def largest(chunks: int) -> float:
    terrain = noise(65536)
    before = resident_bytes()
    digging = seconds(partial(dig_network, terrain, chunks, 5))
    memory = resident_bytes() - before
    moves = [seconds(partial(karst.update_view, location=(x, 0, 0))) for x in range(40, 400, 40)]
    karst.update_view(location=(0, 0, 0))
    dab = typical(terrain)
    ticks = fly(terrain, 60).ticks
    millions = sum(len(chunk.surface.triangles) for chunk in terrain.model.chunks.values()) / 1e6
    work = f"{chunks:,} edited base chunks in 65 km"
    figure(f"{work}: triangles", millions, "{:.1f} million".format)
    figure(f"{work}: digging them", digging)
    figure(f"{work}: memory", memory, megabytes)
    figure(f"{work}: `update_view` after 40 m", float(np.median(moves)))
    slow = float(np.percentile(ticks, 99))
    figure(f"{work}: the 99th percentile of ticks in flight", slow, limit=1.5 * BUDGET)
    figure(f"{work}: the longest tick", max(ticks))
    return dab


def run() -> None:
    soak()
    few = largest(2000)
    at_most("A dab with 20,000", largest(20_000), "With 2,000", few, 3)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    figure("Peak memory of the whole process", peak, megabytes)
