"""Flying with simulated keys, and returning to a viewpoint while the timer runs."""

import bpy
import numpy as np
from mathutils import Vector

from scenes import add, shape
from terrain_addon import registration
from terrain_addon.operators import fly
from terrain_addon.operators.inspector import inspected_chunk
from terrain_addon.scene.runtime.terrain import terrain_of
from terrain_addon.scene.viewing.freeze import is_frozen


def pose(window):
    return window.space.region_3d.view_matrix.inverted()


def take_off(window):
    with window.context():
        assert bpy.ops.karst.fly("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    yield from window.move(window.mouse)


def ready(window):
    """Facing north and 45° down."""
    with window.context():
        root = add(size=512.0)
    yield from window.look((0, -100, 40), (0, -60, 0))
    yield from window.until(lambda: terrain_of(root).at_rest)
    return root


def hold(window, key, seconds=0.1):
    """Returns how far the view went."""
    before = pose(window).translation
    yield from window.press(key)
    yield seconds
    yield from window.release(key)
    return pose(window).translation - before


def caught_up(window, root):
    terrain = terrain_of(root)
    gap = np.subtract(terrain.model.plan.eyes[0][:2], pose(window).translation.xy)
    return terrain.at_rest and np.hypot(*gap) < 8


def scenario_keys_and_mouse_fly_and_escape_returns(window):
    root = yield from ready(window)
    start, session = pose(window), bpy.context.window_manager.karst
    session.fly_speed = 5.0
    yield from take_off(window)
    ways = {"W": (0, 1, -1), "S": (0, -1, 1), "A": (-1, 0, 0), "D": (1, 0, 0)}
    for key, way in {**ways, "E": (0, 0, 1), "Q": (0, 0, -1)}.items():
        assert (yield from hold(window, key)).angle(Vector(way)) < 0.01, key

    yield from window.key("L")
    yield from window.move((window.mouse[0] + 300, window.mouse[1] + 100))
    assert "045° north-east" in fly.current_pilot().readout(1)
    for _ in range(10):
        yield from window.press("WHEELUPMOUSE")
    assert 46 < session.fly_speed < 47
    went = yield from hold(window, "W", 0.6)
    assert went.angle(Vector((1, 1, 0))) < 0.01 and went.length > 16
    yield from window.until(lambda: caught_up(window, root))
    yield from window.screenshot("fly")
    assert bpy.ops.karst.check_seams() == {"FINISHED"}

    yield from window.key("ESC")
    assert fly.current_pilot() is None and not window.window.modal_operators
    assert np.allclose(pose(window), start, atol=1e-4)


def scenario_a_flight_from_the_camera_leaves_it_alone(window):
    yield from ready(window)
    with window.context():
        bpy.ops.object.camera_add(location=(30, -90, 20), rotation=(1.2, 0, 0.5))
    bpy.context.scene.camera = bpy.context.view_layer.objects.active
    view, placed = window.space.region_3d, bpy.context.scene.camera.matrix_world.copy()
    view.view_perspective = "CAMERA"
    for last_key, ending in (("ESC", "CAMERA"), ("RET", "PERSP")):
        yield from window.redraw()
        yield from take_off(window)
        assert np.allclose(pose(window), placed, atol=1e-3)
        yield from hold(window, "E")
        yield from window.key(last_key)
        assert view.view_perspective == ending and bpy.context.scene.camera.matrix_world == placed
    assert pose(window).translation.z > 21


def scenario_a_viewpoint_comes_back_and_stays(window):
    root = yield from ready(window)
    terrain = terrain_of(root)
    for x in (0, 60, 71):  # a walk that leaves chunks held by hysteresis
        yield from window.look((x, -100, 40), (-20, -20, 0))
        yield from window.until(lambda: caught_up(window, root))
    assert terrain.model.plan.hysteresis_nodes
    bpy.context.window_manager.karst.show_inspector = True
    yield from take_off(window)
    assert inspected_chunk(terrain)[0] == 1  # the ground under the crosshair
    yield from window.key("C", ctrl=True)
    copied = pose(window), root.karst.plan, shape(root)
    yield from window.key("F")
    assert is_frozen(terrain)
    yield from window.key("RET")
    bpy.ops.karst.freeze_plan()
    yield from window.look((200, 200, 90), (0, 0, 0))
    yield from window.until(lambda: caught_up(window, root))
    assert root.karst.plan != copied[1]

    with window.context():
        bpy.ops.karst.go_to_viewpoint()
    yield from window.redraw()
    yield 0.3
    assert np.allclose(pose(window), copied[0], atol=1e-3)
    assert (root.karst.plan, shape(root)) == copied[1:]
    yield from window.look((200, 200, 90), (0, 0, 0))
    yield from window.until(lambda: caught_up(window, root))


def scenario_undo_a_new_file_and_disabling_in_flight(window):
    root = yield from ready(window)
    yield from take_off(window)
    yield from window.key("Z", ctrl=True)
    assert fly.current_pilot() and root.name in bpy.context.scene.objects
    yield from window.press("W")
    yield from window.reset()
    assert fly.current_pilot() is None

    yield from ready(window)
    yield from take_off(window)
    yield from window.press("W")
    registration.unregister()
    registration.register()
    stopped = pose(window)
    yield from window.release("W")
    assert fly.current_pilot() is None and pose(window) == stopped
