"""What a background Blender does: a whole export, or the files that it can take from a queue."""

import json
import os
import shutil
import sys
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

import bpy

from ....core.errors import KarstError
from ....core.tiles.grid import Tile
from ....scene.layers.tracking import catch_up
from ....scene.state import state
from ..export_options import ExportOptions
from ..folder import ExportFolder, Json
from ..job import ExportJob
from ..layouts import LAYOUTS
from ..layouts.tiles import TileExport
from ..owner import FolderOwner
from ..snapshot import root_named, snapshot_of
from .workplace import is_abandoned, take, write_message


def serve(path: Path) -> None:
    """Follow the orders in a file of a `Workplace`."""
    orders, place = json.loads(path.read_text()), path.parent
    if sys.platform != "win32" and "directory" in orders:
        os.nice(5)  # The user's Blender comes first. Workers inherit this.
    try:
        job = _job_of(orders)
        if "directory" in orders:
            work = _export(job, Path(orders["directory"]), place)
        else:
            work = _build_files(job, orders["tasks"], path)
        with closing(work):
            abandoned = any(is_abandoned() for _ in work)
    except (KarstError, OSError) as error:
        write_message(path.with_suffix(".failure"), {"error": str(error)})
        raise
    if abandoned:  # If the process that made the folder was killed, nobody else will remove it.
        shutil.rmtree(place, ignore_errors=True)


def _job_of(orders: Json) -> ExportJob:
    state.only_exports = True
    bpy.ops.wm.open_mainfile(filepath=orders["blend"], load_ui=False)
    options = ExportOptions(**orders["options"])
    catch_up()  # The rules and the scatter read roads and water, which are not all stored.
    root = root_named(orders["terrain"])
    job = LAYOUTS[options.layout](snapshot_of(root), options)
    job.blend_file, job.saved_copy = orders["blend_file"], Path(orders["blend"])
    job.findings = orders["findings"]
    return job


def _export(job: ExportJob, directory: Path, place: Path) -> Generator[None, None, None]:
    with closing(job.steps(directory)) as steps, (place / "progress").open("ab", 0) as progress:
        for _ in steps:
            progress.write(bytes(job.outcome.written - progress.tell()))
            yield
    write_message(place / "outcome", vars(job.outcome) | {"notes": sorted(job.outcome.notes)})


def _build_files(job: ExportJob, queue: list[Json], orders: Path) -> Generator[None, None, None]:
    assert isinstance(job, TileExport)
    place, parts = orders.parent, {part.kind: part for part in job.parts}
    job.folder = ExportFolder(orders.with_suffix(""), job.stem, FolderOwner(""), (1, 1))
    for index, wanted in enumerate(queue):
        yield
        if not take(place, index):
            continue
        entry: Json = {"stamp": ""}
        tile = Tile(wanted["row"], wanted["column"], tuple(wanted["box"]))
        if task := job.task_of(parts[wanted["kind"]], tile):
            entry = yield from job.build(task)
            if entry["sha256"]:
                job.folder.staging_path(task.file).replace(place / f"{index}.file")
        write_message(place / f"{index}.entry", entry)
