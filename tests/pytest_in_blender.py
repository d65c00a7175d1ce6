"""Runs pytest inside `blender -b`. Its arguments are a folder that holds pytest, then pytest's."""

import sys
from pathlib import Path

if __name__ == "__main__":
    pytest_folder, *arguments = sys.argv[sys.argv.index("--") + 1 :]
    sys.path[:0] = [pytest_folder, str(Path(__file__).parent)]

    import pytest

    import extension

    extension.enable()
    sys.exit(int(pytest.main(arguments)))
