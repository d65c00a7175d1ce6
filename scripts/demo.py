"""Make a terrain, dig a cave into a hillside, and write a .blend, a GLB and a picture."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from bootstrap import RELEASES, ROOT, enter_bpy_environment, register_addon

IMPORT_OPTIONS = {
    "size": "the heightmap's west-east extent",
    "height_min": "the height that black stands for",
    "height_max": "the height that white stands for",
    "voxel_size": "the size of a voxel",
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("heightmap", nargs="?", type=Path, help="left out, the ground is noise")
    for name, meaning in IMPORT_OPTIONS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=float, metavar="M", help=meaning)
    parser.add_argument("--out", type=Path, default=ROOT / "out", help="the folder to write to")
    parser.add_argument("--width", type=int, default=1280, help="of the picture, in pixels")
    parser.add_argument("--samples", type=int, default=8, help="for each pixel")
    parser.add_argument("--bpy", choices=sorted(RELEASES), help="the wheel to use")
    arguments = parser.parse_args()
    if arguments.heightmap and not arguments.heightmap.is_file():
        parser.error(f"{arguments.heightmap} is not a file")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    enter_bpy_environment(arguments.bpy)

    import demo_scene

    register_addon()
    given = {name: getattr(arguments, name) for name in IMPORT_OPTIONS}
    try:
        demo_scene.build(arguments.heightmap, {k: v for k, v in given.items() if v is not None})
        written = demo_scene.write(arguments.out.resolve(), arguments.width, arguments.samples)
    except RuntimeError as error:  # how an operator refuses
        sys.exit(str(error).strip())
    print("Wrote", *written, sep="\n  ")


if __name__ == "__main__":
    main()
