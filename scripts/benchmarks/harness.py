"""Timing, and the rows of the table."""

import importlib
import os
import platform
import statistics
import subprocess
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from bootstrap import ROOT, register_addon

HEADER = "| Work | Karst | Beside | Its figure | Ratio | Target |\n|---|---|---|---|---|---|"
HEIGHTMAPS = Path(
    os.environ.get("KARST_HEIGHTMAPS", Path(__file__).parents[3] / "shared/heightmaps")
)
"""Real heightmaps. The rows that need one are left out where it is absent."""

karst: Any = getattr(bpy.ops, "karst")  # noqa: B009


def machine() -> str:
    return (
        f"Blender {bpy.app.version_string}, NumPy {np.__version__}, Python "
        f"{platform.python_version()}, {os.cpu_count()} {platform.machine()} cores"
    )


def start() -> None:
    register_addon()
    empty_scene()


def empty_scene() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def update_scene() -> None:
    assert bpy.context.view_layer
    bpy.context.view_layer.update()


def sculpt(points: Iterable[Sequence[float]], **options: Any) -> None:
    karst.sculpt(stroke=[{"name": "", "location": tuple(p)} for p in points], **options)


def seconds(work: Callable[[], object]) -> float:
    """The wall time of one call, up to the updated scene."""
    begin = time.perf_counter()
    work()
    update_scene()
    return time.perf_counter() - begin


def median(work: Callable[[], object], repeats: int) -> float:
    return statistics.median(seconds(work) for _ in range(repeats))


@contextmanager
def release_checkout() -> Iterator[Path]:
    """Yield a temporary folder with the files of release 0.2.0."""
    with tempfile.TemporaryDirectory() as scratch:
        archive, release = Path(scratch, "release.tar"), Path(scratch, "release")
        subprocess.check_call(["git", "archive", "--output", archive, "217788c"], cwd=ROOT)
        with tarfile.open(archive) as files:
            files.extractall(release, filter="data")
        yield release


def resident_bytes() -> int:
    return int(importlib.import_module("psutil").Process().memory_info().rss)


def duration(value: float) -> str:
    return f"{value:.3g} s" if value >= 1 else f"{value * 1000:.3g} ms"


def megabytes(value: float) -> str:
    return f"{value / 1e6:,.1f} MB"


def faster(work: str, ours: float, peer: str, theirs: float, target: float | None = None) -> None:
    """A row for a time beside a peer's. With a `target`, ours should be that many times as fast."""
    ratio = f"{theirs / ours:.3g}× as fast"
    verdict = "" if target is None else _verdict(f"{target:g}×", theirs / ours >= target)
    _row(work, duration(ours), peer, duration(theirs), ratio, verdict)


def at_most(
    work: str,
    ours: float,
    peer: str,
    theirs: float,
    target: float,
    unit: Callable[[float], str] = duration,
) -> None:
    """A row for a cost that should be at most `target` times the peer's."""
    verdict = _verdict(f"≤ {target:g}×", ours <= target * theirs)
    _row(work, unit(ours), peer, unit(theirs), f"{ours / theirs:.3g}× the cost", verdict)


def figure(
    work: str, ours: float, unit: Callable[[float], str] = duration, limit: float | None = None
) -> None:
    """A row with no peer."""
    verdict = "" if limit is None else _verdict(f"≤ {unit(limit)}", ours <= limit)
    _row(work, unit(ours), "", "", "", verdict)


def within(work: str, ours: tuple[float, float], peer: str, theirs: tuple[float, float]) -> None:
    """A row for a range of figures that should lie within the peer's."""
    met = theirs[0] <= ours[0] and ours[1] <= theirs[1]
    spans = (f"{low:.2f} to {high:.2f}" for low, high in (ours, theirs))
    _row(work, next(spans), peer, next(spans), "", _verdict("within", met))


def _verdict(target: str, met: bool) -> str:
    return f"{target}: {'met' if met else '**missed**'}"


def _row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
