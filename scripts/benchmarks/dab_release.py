"""A dab beside release 0.2.0. Each has a process, and they take turns so that noise hits both."""

import statistics
import subprocess
import sys
from contextlib import ExitStack
from functools import partial

from bootstrap import ROOT

from .harness import at_most, release_checkout

_DABS, _AT_ONCE = 60, 4
_WORKER = f"""
import sys
sys.path[:0] = [".", "scripts"]
import numpy as np
from benchmarks import dab, harness, worlds
harness.start()
for line in sys.stdin:
    brush, place, number = line.split()
    if number == "0":
        terrain = worlds.noise(256 if place == "near" else 2048, worlds.SEEDS[1])
        plan = np.random.default_rng(1).uniform(-60, 60, ({_DABS}, 2))
        points = worlds.on_ground(terrain.field, plan if place == "near" else plan + 400).tolist()
    point = points[int(number)]
    if brush == "MOUSE":
        print("SECONDS", harness.seconds(lambda: dab.within_a_stroke(terrain, point)), flush=True)
    else:
        work = lambda: harness.sculpt([point], brush=brush, radius=4)
        print("SECONDS", harness.seconds(work), flush=True)
"""
_CASES = {
    "A dab of Dig within a mouse stroke": "MOUSE near",
    "A stroke of one dab: Dig": "DIG near",
    "A stroke of one dab: Raise": "RAISE near",
    "A stroke of one dab: Smooth": "SMOOTH near",
    "A stroke of one dab: Paint": "PAINT near",
    "A dab of Dig within a mouse stroke, 570 m away": "MOUSE far",
    "A stroke of one dab, 570 m away: Raise": "RAISE far",
}


def _seconds(worker: "subprocess.Popen[str]", request: str) -> float:
    assert worker.stdin and worker.stdout
    print(request, file=worker.stdin, flush=True)
    return float(next(line for line in worker.stdout if line.startswith("SECONDS")).split()[1])


def run() -> None:
    command, pipe = [sys.executable, "-c", _WORKER], subprocess.PIPE
    start = partial(subprocess.Popen, command, stdin=pipe, stdout=pipe, text=True)
    with release_checkout() as release, ExitStack() as stack:
        workers = [stack.enter_context(start(cwd=folder)) for folder in (ROOT, release)]
        for work, case in _CASES.items():
            times: tuple[list[float], ...] = [], []
            for first in range(0, _DABS, _AT_ONCE):
                for worker, own in zip(workers, times, strict=True):
                    own += [_seconds(worker, f"{case} {first + n}") for n in range(_AT_ONCE)]
            ours, theirs = map(statistics.median, times)
            at_most(work, ours, "Release 0.2.0", theirs, 1.15)
