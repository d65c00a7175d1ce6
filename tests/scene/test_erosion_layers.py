"""Erosion layers and height stamps, as a user meets them on the first day and on the second."""

import bpy
import numpy as np
import pytest

from layering import assert_as_if_built_anew, field_of, names, update
from scenes import activate, add, is_air, reopen, sculpt, shape, sound
from terrain_addon.core.field.raycast import raycast
from terrain_addon.core.lattice import UNIT
from terrain_addon.scene.layers import tracking
from terrain_addon.scene.layers.refresh import put_back, refresh
from terrain_addon.scene.layers.watch import watch_of
from terrain_addon.scene.runtime.changes import changing

pytestmark = pytest.mark.usefixtures("blender")

QUICK = {"resolution": "129", "valley_size": 40.0}


def hills(**settings):
    root = add(source="NOISE", voxel_size=2.0, **settings)
    with changing(root) as landscape:
        landscape.noise_scale, landscape.noise_height = 100.0, 40.0
    return root


def erode(root, **settings):
    bpy.ops.karst.erode_landscape(**QUICK | settings)
    return root.karst.edit_layers[root.karst.active_edit_layer]


def heights(root):
    field = field_of(root)
    return field.height_grid(field.lattice.rect) * (field.lattice.voxel_size / UNIT)


def height_at(root, x, y):
    field = field_of(root)
    size = field.lattice.voxel_size
    return float(field.heights(*np.rint([[x / size], [y / size]]).astype(int))[0]) * size / UNIT


def reliefs(root):
    return [info.relief for info in field_of(root).edits.infos if info.relief]


@pytest.fixture
def cone(tmp_path):
    y, x = np.mgrid[-1:1:33j, -1:1:33j]
    (np.maximum(1 - np.hypot(x, y), 0) * 65535).astype("<u2").tofile(tmp_path / "cone.r16")
    return str(tmp_path / "cone.r16")


def test_erosion_is_a_layer_that_can_be_weakened_hidden_and_removed():
    root = hills()
    plain, plain_shape = heights(root), shape(root)
    layer = erode(root)
    eroded = heights(root)
    assert np.abs(eroded - plain).mean() > 0.3
    assert sound()
    low, high = field_of(root).height_range()
    assert low <= eroded.min() and eroded.max() <= high
    layer.strength = 0.5
    assert np.abs(heights(root) - (plain + eroded) / 2).max() < 0.01
    assert sound()
    layer.mute = True
    assert shape(root) == plain_shape
    layer.mute, layer.strength = False, 1.0
    assert np.array_equal(heights(root), eroded)
    bpy.ops.karst.remove_edit_layer()
    assert shape(root) == plain_shape
    assert not root.karst.store["reliefs"]


def test_the_maps_follow_the_strength_and_are_zero_without_erosion():
    root, (x, y) = hills(), np.random.default_rng(0).uniform(-60, 60, (2, 500)).astype("f4")
    assert not field_of(root).erosion_map("flow", x, y).any()
    layer = erode(root)
    flow = field_of(root).erosion_map("flow", x, y)
    assert 0.2 < flow.max() <= 1
    layer.strength = 0.5
    assert np.allclose(field_of(root).erosion_map("flow", x, y), flow / 2)


def test_it_is_saved_and_never_worked_out_again(tmp_path, cone, monkeypatch):
    root = hills()
    sculpt((0, 0, 0), brush="RAISE", radius=20.0)
    erode(root, age=0.7)
    bpy.ops.karst.add_height_stamp(filepath=cone, location=(10.3, 5.1, 0), size=50.7)
    before = heights(root)
    monkeypatch.setattr("terrain_addon.core.reliefs.eroded_relief.erode", None)
    bpy.ops.ed.undo_push()
    bpy.ops.karst.remove_edit_layer(name="cone")
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert np.array_equal(heights(bpy.data.objects["Terrain"]), before)
    del root
    root = reopen(tmp_path / "eroded.blend")
    assert np.array_equal(heights(root), before)
    root.karst.voxel_size = 1.0
    assert np.abs(heights(root)[::2, ::2] - before).max() < 0.02
    root.karst.voxel_size = 2.0
    activate(root)
    bpy.ops.object.duplicate()
    assert np.array_equal(heights(bpy.context.object), before)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.append(directory=str(tmp_path / "eroded.blend/Object"), filename="Terrain")
    assert np.array_equal(heights(bpy.data.objects["Terrain"]), before)


def test_it_follows_the_ground_below_and_its_settings():
    root = hills()
    bpy.ops.karst.add_edit_layer(name="Base")
    sculpt((40, 40, 0), brush="RAISE", radius=10.0)
    layer = erode(root)
    first = heights(root)
    for owner, name, value in ((root.karst, "seed", 5), (layer.erosion, "seed", 5)):
        old = getattr(owner, name)
        setattr(owner, name, value)
        assert np.abs(heights(root) - first).mean() > 0.1
        setattr(owner, name, old)
        assert np.array_equal(heights(root), first)
    root.karst.active_edit_layer = 0
    sculpt(*[(-20, y, 0) for y in range(-30, 30, 5)], brush="RAISE", radius=25.0, strength=1.0)
    assert (heights(root) - first).max() > 1
    assert sound()
    layer.erosion.preset = "BADLANDS"
    assert layer.erosion.gullies == pytest.approx(0.9)


def test_caves_stay_and_soft_strokes_ride_on_the_new_ground():
    root = hills()
    sculpt((0, 0, -40), radius=6.0)
    sculpt((20, 20, height_at(root, 20, 20)), brush="GROW", radius=8.0, strength=1.0)
    erode(root, age=1.0)
    assert names(root) == ["Erosion", "Layer"]
    assert is_air(root, (0, 0, -40))
    assert not is_air(root, (20, 20, height_at(root, 20, 20) + 0.6))
    sculpt((-20, 0, 0), brush="LEVEL", radius=12.0)
    before = heights(root)
    sculpt((0, -30, 0), (20, -30, 0), brush="WASH", radius=24.0)
    change = heights(root) - before
    assert change.min() < -0.05 and not change[32:].any()
    root.karst.edit_layers["Erosion"].erosion.seed = 3
    assert_as_if_built_anew(root)
    assert sound()


def test_a_region_leaves_the_rest_alone_and_moves_with_its_handle():
    root = hills()
    plain = heights(root)
    layer = erode(root, location=(-32, 0, 0), size=60.0, valley_size=20.0)
    change = heights(root) - plain
    assert change[:, :32].any() and not change[:, 33:].any()
    layer.object.location.x = 32
    change = heights(root) - plain
    assert change[:, 33:].any() and not change[:, :32].any()
    assert sound()
    layer.object.location.x = 500
    assert np.array_equal(heights(root) - plain, change)
    assert "outside" in tracking.problem_of(root, layer)
    layer.erosion.use_region = False
    assert (heights(root) - plain)[:, :20].any() and not tracking.problem_of(root, layer)


def test_a_preview_comes_first_and_esc_keeps_it(monkeypatch):
    monkeypatch.setattr("terrain_addon.core.reliefs.eroded_relief.PREVIEW_RESOLUTION", 129)
    root = hills()
    layer = erode(root, resolution="257")
    watch = watch_of(root)
    watch.makings.wants_previews = True
    with tracking.paused():
        layer.erosion.seed = 1
        while not (watch.job and watch.job.previews):
            refresh(root, 0.0)
        put_back(root)
    assert reliefs(root)[0].is_preview
    bpy.ops.karst.finish_erosion()
    assert reliefs(root)[0].land.grid.shape == (257, 257)


@pytest.mark.parametrize(
    "bad",
    [{"age": 2.0}, {"valley_size": 0.0}, {"gullies": np.nan}, {"size": -1.0}, {"size": 1e30}]
    + [{"location": (900, 0, 0)}],
)
def test_bad_settings_change_nothing(bad):
    root = add()
    before = shape(root), len(bpy.data.objects)
    with pytest.raises(RuntimeError, match="must be|outside|too large"):
        erode(root, **bad)
    assert (shape(root), len(bpy.data.objects), names(root)) == (*before, [])


def test_flat_ground_stays_flat_and_an_island_keeps_its_sea_bed():
    root = add()
    erode(root)
    assert np.ptp(heights(root)) < 0.5
    root = hills(preset="ISLAND")
    root.karst.noise_scale = 30.0
    plain = heights(root)
    assert erode(root).erosion.use_sea
    deep = plain < -1
    assert deep.any() and np.abs(heights(root) - plain)[deep].max() < 0.05


def test_an_oblong_map_with_a_pit_and_voids(tmp_path):
    y, x = np.mgrid[:33, :65]
    ground = 20 + x * 0.3 - 15 * np.exp(-((x - 30) ** 2 + (y - 16) ** 2) / 30)
    ground[5:9, 50:55] = -9999
    header = "ncols 65\nnrows 33\nxllcorner 0\nyllcorner 0\ncellsize 2\nNODATA_value -9999"
    np.savetxt(tmp_path / "pit.asc", ground, header=header, comments="")
    bpy.ops.karst.import_heightmap(filepath=str(tmp_path / "pit.asc"), size=128.0, voxel_size=2.0)
    root = bpy.context.object
    plain = heights(root)
    erode(root)
    eroded = heights(root)
    assert plain.min() - 3 < eroded.min() and eroded.max() < plain.max() + 3
    assert np.corrcoef(plain.ravel(), eroded.ravel())[0, 1] > 0.7
    assert sound()


@pytest.mark.parametrize(
    ("mode", "middle", "side"),
    [("ADD", 20, 10), ("HIGHEST", 5, 0), ("LOWEST", 0, -5), ("REPLACE", 5, -5)],
)
def test_a_stamp_meets_the_ground_as_its_mode_says(cone, mode, middle, side):
    root = add()
    place = {"location": (0, 0, -15), "size": 64.0, "height": 20.0}
    bpy.ops.karst.add_height_stamp(filepath=cone, mode=mode, **place)
    found = [height_at(root, x, 0) for x in (0, 16, 33)]
    assert found == pytest.approx([middle, side, 0], abs=0.1)


def test_a_stamp_is_moved_turned_scaled_copied_and_picked(cone):
    root = add()
    bpy.ops.karst.add_height_stamp(filepath=cone, size=32.0, height=30.0)
    first, handle = shape(root), bpy.context.object
    handle.location.x, handle.scale, handle.rotation_euler.z = -30, (2, 1, 2), np.pi / 2
    found = [height_at(root, *at) for at in ((0, 0), (-30, 0), (-30, 16), (-14, 0))]
    assert found == pytest.approx([0, 60, 30, 0], abs=0.1)
    assert (
        raycast(field_of(root), np.array([-30.0, 0, 500]), np.array([0, 0, -1.0]), 900)[0][2] > 55
    )
    assert sound()
    handle.location.x, handle.scale, handle.rotation_euler.z = 0, (1, 1, 1), 0
    update()
    assert shape(root) == first
    root.karst.edit_layers[0].patch.mode = "HIGHEST"
    bpy.ops.object.duplicate()
    bpy.context.object.location.x = 40
    assert [height_at(root, x, 0) for x in (0, 40)] == pytest.approx([30, 30], abs=0.1)
    assert root.karst.edit_layers[1].patch.mode == "HIGHEST"
    assert len(root.karst.store["reliefs"]) == 1
    bpy.ops.karst.pick_edit_layer(location=(0, 0, 30))
    assert root.karst.active_edit_layer == 0
    with pytest.raises(RuntimeError, match="cannot be merged"):
        bpy.ops.karst.merge_edit_layer(name="cone.001")


def test_erosion_wears_the_terrains_own_strata():
    root = hills()
    erode(root, preset="CANYONS")
    usual = heights(root)
    root.karst.strata_thickness = 12.0
    update()
    assert np.abs(heights(root) - usual).mean() > 0.1
    assert_as_if_built_anew(root)
