"""The add-on starts, stops, and is the copy that the test run means to test."""

import importlib
from pathlib import Path

import extension

REPORT = "print('operators:', len(dir(bpy.ops.karst)))"


def test_the_modules_under_test_are_those_that_blender_runs(blender):
    errors = importlib.import_module("terrain_addon.core.errors")
    in_checkout = Path(errors.__file__).is_relative_to(Path(__file__).parent.parent)
    assert in_checkout != extension.in_real_program()
    assert errors.__name__.startswith("bl_ext.") == extension.in_real_program()


def test_a_new_process_has_the_add_on_only_when_asked(new_blender):
    assert "operators: 0" in new_blender(REPORT, addon=False)
    assert "operators: 0" not in new_blender(REPORT)
