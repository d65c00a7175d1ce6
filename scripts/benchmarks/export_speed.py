"""Export beside release 0.2.0. Each runs in a process of its own, on the level that it makes."""

import os
import subprocess
import sys
from pathlib import Path

from bootstrap import ROOT

from . import harness

WARM_UP, SIZES = 128, (1024, 2048)  # metres
_SCRIPT = """
import sys, tempfile, time
sys.path[:0] = [".", "scripts"]
import bpy, bootstrap, cave_level
bootstrap.register_addon()
bpy.ops.wm.read_homefile(use_empty=True)
cave_level.make_level({size})
with tempfile.TemporaryDirectory() as folder:
    begin = time.perf_counter()
    bpy.ops.karst.export(directory=folder, engine="GODOT")
    print("SECONDS", time.perf_counter() - begin)
"""


def seconds(checkout: Path, size: int, bytecode: str) -> float:
    """Time an export. Python keeps its bytecode in that folder, as it does for an extension."""
    command = [sys.executable, "-c", _SCRIPT.format(size=size)]
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": bytecode}
    output = subprocess.check_output(command, cwd=checkout, env=variables, text=True)
    return float(output.partition("SECONDS")[2].split()[0])


def run() -> None:
    with harness.release_checkout() as release:
        checkouts, bytecode = (ROOT, release), str(release / "bytecode")
        for checkout in checkouts:
            seconds(checkout, WARM_UP, bytecode)
        for size in SIZES:
            ours, theirs = (seconds(checkout, size, bytecode) for checkout in checkouts)
            work = f"Exporting {size // 1024} km at 0.5 m with caves, for Godot"
            harness.faster(work, ours, "Release 0.2.0", theirs, 3)
