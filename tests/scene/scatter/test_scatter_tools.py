"""The Scatter brush, Make Instance Real, the starter set, and objects that stay on the ground."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from scattering import as_set, instances, model, models, origins, placed
from scenes import activate, add, reopen, sculpt
from terrain_addon.scene.scatter_editing.starter import STARTERS

ops = bpy.ops.karst


def near(point, radius):
    return int((np.linalg.norm(origins() - point, axis=1) < radius).sum())


def lawn(density=0.3, **settings):
    root = add(size=96.0)
    models()
    ops.add_scatter(collection="Trees", density=density, **settings)
    return root


def test_the_brush_adds_and_removes_and_moves_nothing(blender, tmp_path):
    root = lawn()
    before, count = as_set(origins()), near((20, 0, 0), 8)
    sculpt((-20, 0, 0), brush="SCATTER", radius=15, invert=True)
    assert near((-20, 0, 0), 8) == 0 and as_set(origins()) < before
    thinned = as_set(origins())
    sculpt((20, 0, 0), brush="SCATTER", radius=15)
    assert near((20, 0, 0), 8) == pytest.approx(2 * count, rel=0.3)
    assert thinned < as_set(origins()) == as_set(placed(root))
    painted = origins()
    reopen(tmp_path / "a.blend")
    assert np.array_equal(origins(), painted)
    sculpt((-20, 0, 0), (20, 0, 0), brush="RESTORE", radius=20)
    assert as_set(origins()) == before


def test_paint_lies_over_the_rules_and_belongs_to_one_set(blender):
    root = lawn()
    group = root.karst.scatter_sets[0]
    group.painted_only = group.use_height = True
    group.height_min = 100
    assert not len(origins())
    sculpt((0, 0, 0), brush="SCATTER", radius=10)
    assert near((0, 0, 0), 11) == len(origins()) > 50
    ops.remove_scatter()
    ops.add_scatter(collection="Trees", density=0.3)
    root.karst.scatter_sets[0].painted_only = True
    assert not len(origins())


@pytest.mark.parametrize("place", ["OUTDOORS", "CAVE_FLOOR"])
def test_paint_moves_and_hides_with_its_edit_layer(blender, place):
    root = lawn(1, place=place)
    ops.add_edit_layer(name="Clearing")
    z = 0 if place == "OUTDOORS" else -25
    if z:
        sculpt((-15, 0, -20), (15, 0, -20), radius=5)
    sculpt((0, 0, z), brush="SCATTER", radius=6, invert=True)
    assert near((0, 0, z), 3) == 0 < near((-12, 0, z), 3)
    layer = root.karst.edit_layers["Clearing"]
    layer.object.location.x += 12
    ops.update_view(location=(0, 0, 0))
    assert near((12, 0, z), 3) == 0 < near((0, 0, z), 3)
    assert as_set(origins()) == as_set(placed(root))
    layer.mute = True
    assert near((12, 0, 0), 3) > 10 if not z else not len(origins())


def test_the_brush_needs_a_set(blender):
    add(size=16.0)
    with pytest.raises(RuntimeError, match="Add a scatter set first"):
        sculpt((0, 0, 0), brush="SCATTER")


def test_a_real_instance_stands_as_it_did_and_leaves_its_set(blender):
    root = add(size=96.0)
    root.matrix_world = Matrix.Translation((300, 0, 5)) @ Matrix.Rotation(0.7, 4, "Z")
    trunk, crown = model("Trunk"), model("Crown", location=(0, 1, 3))
    trunk.scale, trunk.rotation_euler.x, crown.parent = (2, 2, 2), 0.2, trunk
    activate(root)
    ops.add_scatter(object="Trunk")
    group = root.karst.scatter_sets[0]
    group.scale_max, group.tilt_max = 2, 0.3
    names, matrices = instances()
    wanted = matrices[names.index("Trunk", 60)]
    ops.make_instance_real(location=wanted[:3, 3] + 0.1)
    real = bpy.context.object
    assert len(origins()) == len(names) - 2 and real.data == trunk.data
    assert np.allclose(real.matrix_world, wanted, atol=1e-3)
    assert abs(matrices - np.array(real.children[0].matrix_world)).max(axis=(1, 2)).min() < 1e-3
    sculpt(wanted[:3, 3], brush="LOWER", radius=10)
    assert len(origins()) == len(names) - 2 and real.matrix_world.translation.z < 4
    with pytest.raises(RuntimeError, match="No instance stands within 10 m"):
        ops.make_instance_real(location=(0, 0, 500))


def test_a_dropped_object_stays_on_its_own_floor(blender, tmp_path):
    root = add(size=96.0)
    sculpt((0, 0, -20), radius=6)
    places = {"Hut": (0, 0, 9), "Chest": (0, 0, -20), "Loose": (1, 0, 9)}
    for name, place in places.items():
        activate(model(name, location=place))
        ops.drop_to_ground(stay=name != "Loose")

    def heights():
        bpy.context.view_layer.update()
        return [bpy.data.objects[name].matrix_world.translation.z for name in places]

    assert heights() == pytest.approx([0, -26, 0], abs=0.05)
    bpy.data.objects["Hut"].location.z += 1
    bpy.ops.ed.undo_push()
    activate(root)
    sculpt((0, 0, 0), (0, 0, -1), radius=4)
    sculpt((0, 0, -25), radius=4)
    assert heights() == pytest.approx([-4, -29, 0], abs=0.05)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert heights() == pytest.approx([1, -26, 0], abs=0.05)
    root = reopen(tmp_path / "a.blend")
    sculpt((0, 0, 0), brush="ADD", radius=3)
    root.location.z += 10
    assert heights() == pytest.approx([14, -16, 0], abs=0.05)
    root.karst.edit_layers[0].mute = True
    assert heights() == pytest.approx([11, 10, 0], abs=0.05)
    root.karst.edit_layers[0].mute = False
    assert heights() == pytest.approx([14, -16, 0], abs=0.05)


def test_the_starter_set_has_sound_models_and_makes_them_once(blender):
    root = add(size=48.0)
    sculpt((-15, 0, -20), (15, 0, -20), radius=5)
    ops.add_starter_scatter()
    assert len(root.karst.scatter_sets) == len(STARTERS)
    props = [obj for obj in bpy.data.objects if not obj.users_scene]
    assert len(props) == 24 and not any(obj.data.validate() for obj in props)
    assert all(0.2 < obj.dimensions.z < 17 and obj.data.materials for obj in props)
    assert {"Karst Grass 1", "Karst Formations 1", "Karst Formations Below 1"} <= {*instances()[0]}
    ops.add_starter_scatter(kind="OAKS")
    assert sum(not obj.users_scene for obj in bpy.data.objects) == 24


def test_starter_trees_grow_under_a_snow_line_that_fits_a_small_landscape(blender):
    root = add(size=256.0, voxel_size=4.0)
    root.karst.snow_line = 200.0
    ops.add_starter_scatter(kind="SPRUCES")
    assert 100 < root.karst.scatter_sets["Spruces"].height_max < 200
    assert len(origins()) > 20
