"""The toolbar's brushes, driven with the mouse and the keyboard."""

import bpy
import numpy as np

import scenes


def start(window, brush="DIG", eye=(0, -40, 30), **terrain):
    with window.context():
        bpy.ops.karst.add_terrain(
            "EXEC_DEFAULT", True, **{"source": "FLAT", "size": 128, **terrain}
        )
    yield from window.look(eye, (0, 0, 0))
    yield from choose(window, brush)


def choose(window, brush):
    with window.context():
        bpy.ops.wm.tool_set_by_id(name=f"karst.brush_{brush.lower()}")
    yield from window.redraw()


def root():
    return bpy.data.objects["Terrain"]


def is_idle(window):
    return not window.window.modal_operators


def draw(window, points, **held):
    yield from window.drag([window.pixel(point) for point in points], **held)
    yield from window.until(lambda: is_idle(window))


def scenario_digs_without_gaps_and_adds_with_ctrl(window):
    yield from start(window)
    yield from window.sidebar()
    yield from draw(window, [(-15, 0, 0), (10, 0, 0)])
    assert all(scenes.is_air(root(), (x, 0, -3)) for x in range(-15, 11))
    assert not any(scenes.is_air(root(), (x, 0, -5)) for x in range(-15, 11))
    yield from draw(window, [(-15, 15, 0), (10, 15, 0)], ctrl=True)
    assert not any(scenes.is_air(root(), (x, 15, 3)) for x in range(-15, 11))
    assert np.ptp(scenes.triangles(root())[..., 2]) < 8.2
    assert scenes.sound()
    yield from window.move(window.pixel((0, -6, 0)))
    yield from window.screenshot("brush_dig")
