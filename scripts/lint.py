"""Check all code with ruff, and the source and the scripts with strict mypy."""

from __future__ import annotations

import argparse
import subprocess
import sys

from bootstrap import RELEASES, ROOT, bundled_wheels, default_release, environment

# fake-bpy-module takes the module names of bpy, so it has an environment of its own.
PACKAGES = ("ruff==0.17.8", "mypy==2.5.0", "fake-bpy-module-4.5==20260730", "numpy==2.3.5")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", help="only these, relative to the project's root")
    parser.add_argument("--fix", action="store_true", help="format, and apply ruff's safe fixes")
    arguments = parser.parse_args()

    packages = [*PACKAGES, *bundled_wheels().values()]
    python = environment("lint", packages, RELEASES[default_release()].python)
    typed = [path for path in arguments.paths if path.startswith(("terrain_addon", "scripts"))]
    checks = [
        # Ruff's cache misses that a new module changes how the imports of it are sorted.
        ["ruff", "check", "--no-cache", *(["--fix"] if arguments.fix else []), *arguments.paths],
        ["ruff", "format", *([] if arguments.fix else ["--check"]), *arguments.paths],
    ]
    if typed or not arguments.paths:
        checks.append(["mypy", *(["--follow-imports=silent"] if typed else []), *typed])
    statuses = [subprocess.call([str(python), "-m", *check], cwd=ROOT) for check in checks]
    sys.exit(any(statuses))


if __name__ == "__main__":
    main()
