"""Build the extension's zip in dist/ with Blender's own tool, and validate it."""

from __future__ import annotations

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from bootstrap import ROOT, bpy_environment, bundled_wheels, fetch_for_blender, run


def program(path: str) -> str:
    """A command-line argument that names a program, made independent of the current folder."""
    found = shutil.which(path)
    if not found:
        raise argparse.ArgumentTypeError(f"{path} is not a program")
    return os.path.abspath(found)


def extension_tool(blender: str | None) -> list[str | Path]:
    """Blender's `extension` command: the given program's, or the one inside the bpy wheel."""
    if blender:
        return [blender, "--command", "extension"]
    python = bpy_environment()
    return [python, next(python.parent.parent.rglob("blender_ext.py"))]


def build(folder: Path, blender: str | None = None) -> Path:
    """Write the validated zip into `folder`, and return its path."""
    for path, requirement in bundled_wheels().items():
        if not (ROOT / path).exists():
            fetch_for_blender("download", "--no-deps", "--dest", (ROOT / path).parent, requirement)
    tool = extension_tool(blender)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        run(*tool, "build", "--source-dir", ROOT, "--output-dir", scratch)
        (archive,) = Path(scratch).glob("*.zip")
        run(*tool, "validate", archive)
        return Path(shutil.copy(archive, folder))


def install(blender: str, scratch: Path) -> dict[str, str]:
    """Install a new zip under `scratch`. Returns the variables that make Blender start with it."""
    variables = {"BLENDER_USER_RESOURCES": str(scratch / "user")}
    (scratch / "user").mkdir()
    options = ("--repo", "user_default", "--enable")
    run(*extension_tool(blender), "install-file", *options, build(scratch, blender), env=variables)
    return variables


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--blender", type=program, metavar="PATH", help="build with this Blender, not the bpy wheel"
    )
    print(build(ROOT / "dist", parser.parse_args().blender))


if __name__ == "__main__":
    main()
