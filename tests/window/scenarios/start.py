"""The installed extension is there when the window opens, and answers to the keyboard."""

import bpy
import numpy as np


def scenario_a_new_terrain_is_drawn_and_undone(window):
    yield from window.sidebar()
    empty = yield from window.screenshot("start_empty")
    with window.context():
        bpy.ops.karst.add_terrain("EXEC_DEFAULT", True, source="FLAT", size=256.0)
    drawn = yield from window.screenshot("start_terrain")
    assert np.any(drawn != empty, axis=2).mean() > 0.2

    yield from window.key("Z", ctrl=True)
    yield from window.until(lambda: not bpy.context.scene.objects, seconds=20)
