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


def scenario_a_section_opens_the_rock_to_the_brush(window):
    yield from start(window, eye=(0, -45, 30))
    yield from window.sidebar()
    scenes.sculpt((-25, 10, -20), (0, 15, -20), (20, 10, -30))
    yield from window.look((0, -45, 25), (0, 0, -20))
    before = yield from window.screenshot("section_off")
    with window.context():
        bpy.ops.karst.section(kind="TOP")
    yield from draw(window, [(-20, -8, -20), (-10, 20, -20)])
    assert all(scenes.is_air(root(), (-20 + k, -8 + 2.8 * k, -18)) for k in range(11))
    assert scenes.triangles(root())[..., 2].max() < 0.01
    assert not scenes.is_air(root(), (-13, 12, -26)), "the stroke must not dip into the tunnel"
    yield from window.move(window.pixel((10, 0, -20)))
    after = yield from window.screenshot("section_top")
    assert np.any(after != before, axis=2).mean() > 0.2

    yield from window.key("PAGE_DOWN")
    assert window.space.region_3d.clip_planes[0][3] == -21
    yield from window.key("C")
    assert not window.space.region_3d.use_clip_planes
    yield from window.look((10, -60, 10), (0, 0, -10))
    yield from window.move(window.pixel((0, 12, 0)))
    yield from window.key("C")
    assert window.space.region_3d.clip_planes[0][2] == 0
    yield from window.screenshot("section_side")
