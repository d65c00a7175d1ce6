"""Scatter in a window: the view, the brush, Make Real and undo."""

import tempfile

import bpy
import numpy as np

from scattering import as_set, model, models, origins, placed
from terrain_addon.scene.runtime.terrain import terrain_of
from terrain_addon.scene.scatter.scatter_objects import scatter_objects
from terrain_addon.scene.state import state
from terrain_addon.ui.scatter_panel import KARST_PT_scatter

ops = bpy.ops.karst


def root():
    return bpy.data.objects["Terrain"]


def settled(window):
    yield 0.2
    yield from window.until(
        lambda: terrain_of(root()).at_rest and not window.window.modal_operators
    )


def scenario_paints_picks_and_undoes(window):
    with window.context():
        ops.add_terrain("EXEC_DEFAULT", True, source="FLAT", size=96)
        ops.add_starter_scatter("EXEC_DEFAULT", True, kind="BOULDERS")
        root().karst.scatter_sets[0].clumping, root().karst.scatter_sets[0].density = 0, 0.02
        bpy.ops.ed.undo_push(message="Density")
    yield from window.open_panel(KARST_PT_scatter)
    yield from window.look((0, -45, 30), (0, 0, 0))
    yield from settled(window)
    before = origins()
    with window.context():
        bpy.ops.wm.tool_set_by_id(name="karst.brush_scatter")
    bpy.context.window_manager.karst_brushes.soft.radius = 10
    yield from window.drag([window.pixel((x, 0, 0)) for x in (-20, -10, 0, 10)], ctrl=True)
    yield from settled(window)
    painted = origins()
    assert as_set(painted) < as_set(before)
    assert np.linalg.norm(painted - (-5, 0, 0), axis=1).min() > 5
    yield from window.screenshot("scatter_painted")

    wanted = painted[np.linalg.norm(painted - (-5, -15, 0), axis=1).argmin()]
    with window.context():
        ops.make_instance_real("INVOKE_DEFAULT", True)
    yield from window.click(window.pixel(wanted))
    yield from settled(window)
    assert np.allclose(
        bpy.context.view_layer.objects.active.matrix_world.translation, wanted, atol=1e-3
    )
    assert len(origins()) == len(painted) - 1
    for expected in (painted, before):
        yield from window.key("Z", ctrl=True)
        yield from settled(window)
        assert np.array_equal(origins(), expected)
    for _ in range(2):
        yield from window.key("Z", ctrl=True)
    yield from settled(window)
    assert not scatter_objects(root())
    for _ in range(3):
        yield from window.key("Z", ctrl=True, shift=True)
    yield from settled(window)
    assert np.array_equal(origins(), painted)


def scenario_follows_the_view_a_new_model_and_a_duplicate_through_undo(window):
    with window.context():
        ops.add_terrain("EXEC_DEFAULT", True, source="FLAT", size=512)
        models()
        ops.add_scatter("INVOKE_DEFAULT", True, collection="Trees", density=0.05)
    yield from window.screenshot("scatter_dialog")
    yield from window.key("RET")
    with window.context():
        root().karst.scatter_sets[0].viewport_limit = 500
        bpy.ops.ed.undo_push(message="Limit")
    every = placed(root())
    for eye in ((0, 0, 5), (180, 100, 5)):
        yield from window.look(eye, (0, 200, 0))
        yield from settled(window)
        near = every[np.linalg.norm(every - eye, axis=1) < 12]
        assert as_set(near) < as_set(origins()) < as_set(every)
    shown = origins()
    with window.context():
        model("Birch", bpy.data.collections["Trees"])
        bpy.ops.ed.undo_push(message="Birch")
    yield from window.until(lambda: bpy.data.objects["Birch"].users > 1)
    with window.context():
        bpy.ops.object.duplicate("EXEC_DEFAULT", True)
    yield from window.until(lambda: len(origins()) > 1.5 * len(shown))
    for _ in range(2):
        yield from window.key("Z", ctrl=True)
        yield from settled(window)
        assert np.array_equal(origins(), shown)
    assert "Birch" not in bpy.data.objects


def scenario_an_opened_file_keeps_its_meshes_and_gets_its_scatter_back(window):
    with window.context():
        ops.add_terrain(source="NOISE", size=256)
        ops.add_starter_scatter(kind="BOULDERS")
    yield from window.look((0, -150, 200), (0, 0, 0))
    yield from settled(window)
    before = as_set(origins())
    with tempfile.TemporaryDirectory() as folder:
        bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/boulders.blend")
        bpy.ops.wm.open_mainfile(filepath=f"{folder}/boulders.blend")
    yield from window.until(lambda: len(origins()) and not state.of(root()).is_busy)
    terrain = terrain_of(root())
    assert as_set(origins()) == before and not terrain.pool.filled
    assert all(chunk.is_meshed for chunk in terrain.model.chunks.values())
