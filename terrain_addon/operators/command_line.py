"""`blender -c karst export world.blend ...`"""

import argparse
import signal
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import bpy

from ..core.errors import KarstError
from ..core.steps import finished
from ..files.export.engines import ENGINES
from ..files.export.export_options import ExportOptions, parse_shard
from ..files.export.formats import FORMATS
from ..files.export.layouts import LAYOUTS
from ..files.export.snapshot import snapshot_of
from ..scene.layers.tracking import catch_up
from ..scene.roots import active_root, roots_among
from ..scene.walking.walk_report import goal_warnings
from .export_settings import KarstExportSettings, directory_of, options_of, saved_settings

DONE, FAILED, MISUSED, STOPPED = 0, 1, 2, 130


def main(words: list[str]) -> int:
    try:
        arguments = _parse(words)
    except SystemExit as stop:  # argparse has printed the help, or what was wrong
        return MISUSED if stop.code else DONE
    try:
        with ExitStack() as stack:
            # A scheduler stops a job by a signal. Unwinding removes the unfinished files.
            for number in (signal.SIGINT, signal.SIGTERM):
                before = signal.signal(number, signal.default_int_handler)
                stack.callback(signal.signal, number, before or signal.SIG_DFL)
            _export(arguments)
    except KarstError as error:
        print(f"karst: error: {error}", file=sys.stderr)
        return FAILED
    except KeyboardInterrupt:
        print("karst: stopped", file=sys.stderr)
        return STOPPED
    return DONE


def _parse(words: list[str]) -> argparse.Namespace:
    def about(name: str) -> str:
        return str(KarstExportSettings.bl_rna.properties[name].description)

    parser = argparse.ArgumentParser("blender -c karst", description="Karst terrain tools.")
    export = parser.add_subparsers(required=True, metavar="COMMAND").add_parser(
        "export",
        help="Export a terrain",
        description="Export a terrain. Options that are left out come from its Export panel.",
        epilog=f"Exit codes: {DONE} done, {FAILED} the export failed, {MISUSED} wrong arguments,"
        f" {STOPPED} stopped by a signal.",
    )
    add = export.add_argument
    add("blend", type=Path, help="The .blend file, which is not changed")
    add("-o", "--directory", type=lambda text: str(Path(text).absolute()), help=about("directory"))
    add("--terrain", metavar="NAME", help="The terrain's root, if the file has several")
    for name, choices in (("layout", LAYOUTS), ("engine", ENGINES), ("format", FORMATS)):
        add(f"--{name}", type=str.upper, choices=list(choices), help=about(name))
    add("--tile-size", type=float, metavar="METRES", help=about("tile_size"))
    add("--lods", type=int, metavar="COUNT", help=about("lods"))
    add("--processes", type=int, metavar="COUNT", help=about("processes"))
    add("--props", metavar="COLLECTION", help=about("props"))
    add("--error", type=float, metavar="METRES", help=about("error"))
    for name in (
        "simplify",
        "collision",
        "lightmap_uvs",
        "scatter",
        "water",
        "player",
        "erosion_maps",
    ):
        add(f"--{name.replace('_', '-')}", action=argparse.BooleanOptionalAction, help=about(name))
    add("--region", type=float, nargs=4, metavar=("X0", "Y0", "X1", "Y1"), help=about("use_region"))
    add("--shard", default="1/1", metavar="I/N", help="Export part I of N, counted from 1")
    add("--estimate", action="store_true", help="Print the size estimate, and write nothing")
    arguments = parser.parse_args(words)
    try:
        arguments.shard = parse_shard(arguments.shard)
        ExportOptions(**_given_options(arguments))
    except KarstError as error:
        export.error(str(error))
    return arguments


def _given_options(arguments: argparse.Namespace) -> dict[str, Any]:
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    return {name: value for name, value in given.items() if hasattr(ExportOptions, name)}


def _export(arguments: argparse.Namespace) -> None:
    root = _open(arguments.blend, arguments.terrain)
    catch_up()
    saved = saved_settings(root)
    options = options_of(saved, root, **_given_options(arguments))
    job = LAYOUTS[options.layout](snapshot_of(root), options)
    if arguments.estimate:
        print(*job.estimate(), sep="\n")
        return
    if not (directory := arguments.directory or saved.directory):
        raise KarstError("Give a folder to export to, with --directory")
    if options.shard[0] == 1:
        job.outcome.notes |= finished(goal_warnings(root))
    shown = 0
    with closing(job.steps(directory_of(directory))) as steps:
        for _ in steps:
            if job.outcome.done != shown:
                shown = job.outcome.done
                print(f"Tile {shown} of {job.outcome.total}", flush=True)
    for note in job.outcome.notes:
        print(f"karst: warning: {note}", file=sys.stderr)
    print(job.summary())


def _open(blend: Path, name: str | None) -> Any:
    try:
        bpy.ops.wm.open_mainfile(filepath=str(blend.absolute()), load_ui=False)
    except RuntimeError as error:
        raise KarstError(str(error).removeprefix("Error: ").strip()) from error
    roots = {root.name: root for root in roots_among(bpy.data.objects)}
    if name is None:
        if len(roots) <= 1:
            return next(iter(roots.values()), None) or active_root(bpy.context)
        raise KarstError(f"{blend} has several terrains. Give --terrain one of: {', '.join(roots)}")
    if name not in roots:
        raise KarstError(f"{blend} has no terrain {name!r}. It has: {', '.join(roots) or 'none'}")
    return roots[name]


def register(undo: ExitStack) -> None:
    utils: Any = bpy.utils
    undo.callback(utils.unregister_cli_command, utils.register_cli_command("karst", main))
