"""Roads, rivers, lakes and pads through the operators, on the day they are made and after."""

import math

import bpy
import numpy as np
import pytest

from earthworks import Floors, grades
from scenes import activate, add, census, field_digest, is_air, reopen, sculpt, shape, shown, sound
from terrain_addon.core.earthworks.ground import heights_at
from terrain_addon.scene.chunks.mesh_data import read_positions
from terrain_addon.scene.layers import tracking
from terrain_addon.scene.layers.byproducts import byproducts_of, roads_and_water
from terrain_addon.scene.links.new_objects import new_curve
from terrain_addon.scene.links.water_objects import water_objects
from terrain_addon.scene.runtime.terrain import Terrain, terrain_of

ops = bpy.ops.karst
HILLS = {"source": "NOISE", "size": 192.0}


def curve(*points, name="Path"):
    obj = new_curve(name, [np.array(points, float)], through_points=True)
    bpy.context.scene.collection.objects.link(obj)
    activate(obj)
    return obj


def height(root, x, y):
    return float(heights_at(terrain_of(root).field, np.array([(x, y)], float))[0])


def steepest(root):
    """The greatest grade of the first road, on the meshes."""
    (course, *_), size = byproducts_of(root).courses.values(), root.karst.voxel_size
    points = course.grade_line.ends[~course.grade_line.is_bridge, 0] * size
    return grades(points, Floors(terrain_of(root).field, points).heights(points)).max()


def levels(root):
    return sorted(round(float(read_positions(o.data)[:, 2].max()), 2) for o in water_objects(root))


def attribute(obj, name, key, width=1):
    values = np.empty(len(obj.data.vertices) * width, np.float32)
    obj.data.attributes[name].data.foreach_get(key, values)
    return values.reshape(-1, width)


def update():
    bpy.context.view_layer.update()


def test_a_road_follows_its_grade_its_points_and_the_seed_and_leaves_no_trace(blender):
    root = add(**HILLS)
    root.karst.noise_height = 60
    bare = shape(root)
    path = curve((-80, -20, 0), (0, 25, 0), (80, -10, 0))
    ops.road_from_curve(width=6.0, max_grade=0.12, bank_angle=math.radians(34))
    link, seen = root.karst.links[0], {bare, shape(root)}
    assert (link.kind, link.width, link.material) == ("ROAD", 6, "Soil")
    assert steepest(root) < 0.124
    for owner, name, value in (
        (link, "max_grade", 0.06),
        (path.data.splines[0].bezier_points[1], "co", (0, -40, 0)),
        (root.karst, "seed", 3),
    ):
        setattr(owner, name, value)
        update()
        assert shape(root) not in seen
        seen.add(shape(root))
        assert steepest(root) < 0.063
        assert sound()
    root.karst.seed, link.mute = 0, True
    assert shape(root) == bare
    assert not byproducts_of(root).courses


def test_a_road_follows_the_sculpting_under_it(blender):
    root = add()
    sculpt((0, 30, 0), brush="RAISE")
    ground = root.karst.edit_layers[0]
    curve((-50, 0, 0), (50, 0, 0))
    ops.road_from_curve()
    ground.object.location.y -= 30
    update()
    assert 0.01 < height(root, 0, 0) < 1
    assert steepest(root) < 0.103


def test_lengths_are_true_under_a_moved_and_scaled_root(blender):
    root = add()
    root.location, root.scale, root.rotation_euler.z = (500, 0, 40), (2, 2, 2), math.pi / 2
    curve((450, 0, 44), (550, 0, 44))
    ops.road_from_curve(width=12, shoulder=2, follow="CURVE")
    assert [height(root, x, 0) for x in (0, 4, 6)] == pytest.approx([2, 2, 0.65], abs=0.01)
    points = np.array([(0, 0, 2), (9, 0, 2)], float)
    assert roads_and_water(root).road_distance(points, 20) == pytest.approx([0, 5], abs=0.01)


def river_into_lake():
    root = add()
    sculpt((30, 0, 10), radius=20.0)
    path = curve((-50, 0, 0), (-10, 10, 0), (25, 0, 0), name="Stream")
    ops.river_from_curve(width=8.0, depth=1.5)
    ops.add_lake(location=(30, 0, -3))
    return root, path


def test_water_is_a_mesh_with_flow_and_depth_that_comes_and_goes_with_its_layer(blender):
    root, path = river_into_lake()
    river, lake = (link.water for link in root.karst.links)
    assert set(water_objects(root)) == {river, lake}
    assert attribute(river, "karst_flow", "vector", 3)[:, 0].min() > 0
    assert attribute(river, "karst_depth", "value").max() == pytest.approx(1.5, abs=0.1)
    assert river.data.uv_layers.keys() == ["Place", "Flow", "Depth"]
    assert river.data.materials[0] == lake.data.materials[0]
    assert levels(root)[0] == -3

    root.karst.links[1].object.location.z = -4
    update()
    assert levels(root)[0] == -4
    for point in path.data.splines[0].bezier_points:
        point.tilt = math.radians(100)
    update()
    assert attribute(river, "karst_depth", "value").max() == pytest.approx(3, abs=0.1)
    root.karst.edit_layers["Stream"].mute = True
    assert water_objects(root) == [lake]
    root.hide_render = True
    update()
    assert lake.hide_render
    for name in ("Stream", "Lake"):
        ops.remove_edit_layer(name=name)
    assert not [block for block in (*bpy.data.objects, *bpy.data.meshes) if "Water" in block.name]


def test_water_follows_undo_a_copy_and_a_reopened_file(blender, tmp_path):
    bpy.ops.ed.undo_push()
    root, path = river_into_lake()
    before = levels(root), field_digest(root)
    bpy.ops.ed.undo_push()
    root.karst.links[1].object.location.z = -5
    root.karst.links[0].depth = 3
    update()
    bpy.ops.ed.undo_push()
    assert levels(root) != before[0]
    bpy.ops.ed.undo()
    root = bpy.data.objects["Terrain"]
    assert (levels(root), field_digest(root)) == before

    root = reopen(tmp_path / "water.blend")
    activate(path := bpy.data.objects["Stream"])
    assert sound()
    assert (levels(root), field_digest(root)) == before
    assert roads_and_water(root).water_distance(np.array([(30.0, 0, -5)]), 9) == 0
    bpy.ops.object.duplicate()
    bpy.context.object.location.y -= 40
    update()
    assert len(water_objects(root)) == 3
    assert height(root, -50, -40) < -1.5
    activate(path)
    bpy.ops.object.delete()
    update()
    assert len(water_objects(root)) == 2

    activate(root)
    bpy.ops.object.duplicate()
    update()
    twin = bpy.context.object
    assert levels(twin) == levels(root)
    assert set(water_objects(twin)).isdisjoint(water_objects(root))


def test_water_keeps_its_place_under_other_voxels_apply_and_a_deleted_root(blender):
    root, _ = river_into_lake()
    before = levels(root)
    root.karst.voxel_size = 2
    assert levels(root) == pytest.approx(before, abs=0.01)
    root.location.z = 50
    activate(root)
    bpy.ops.object.transform_apply()
    update()
    assert sound()
    for obj in water_objects(root):
        assert obj.matrix_world.translation.z == 50
    ops.apply_shape(object="Stream")
    assert levels(root) == pytest.approx(before, abs=0.01)
    activate(root)
    bpy.ops.object.delete()
    update()
    assert not [obj for obj in bpy.data.objects if "Water" in obj.name]


@pytest.mark.parametrize("with_root", [False, True])
def test_a_lake_stays_when_its_markers_transform_is_applied(blender, with_root):
    root = add()
    root.location.x = 100
    sculpt((130, 0, 0), radius=12.0)
    ops.add_lake(location=(130, 0, -2))
    marker, before = root.karst.links[0].object, levels(root)
    marker.scale, size = (2, 3, 1), marker.empty_display_size
    activate(marker)
    root.select_set(with_root)
    bpy.ops.object.transform_apply("EXEC_DEFAULT", True)
    update()
    assert sound() and levels(root) == pytest.approx(before)
    assert marker.matrix_world.translation[:] == pytest.approx((130, 0, -2))
    assert marker.empty_display_size * max(marker.scale) == pytest.approx(3 * size)


def test_a_lake_follows_later_digging_and_says_where_it_spills(blender):
    root = add()
    sculpt((0, 0, 0), radius=12.0)
    ops.add_lake(location=(0, 0, -2))
    (water,) = water_objects(root)
    assert read_positions(water.data)[:, 0].max() < 16
    sculpt((0, 0, -3), (40, 0, -3), radius=2.5)
    assert read_positions(water.data)[:, 0].max() > 40
    assert not byproducts_of(root).spills
    root.karst.links[0].object.location.z = 1
    update()
    assert byproducts_of(root).spills
    root.karst.links[0].is_sea = True
    assert not byproducts_of(root).spills
    root.karst.links[0].object.location.z = -30
    update()
    assert byproducts_of(root).dry
    assert not water_objects(root)


def test_a_pad_follows_its_building_which_stays_visible(blender):
    root = add()
    bpy.ops.mesh.primitive_cube_add(size=10, location=(0, 0, 8))
    house = bpy.context.object
    ops.pad_from_object()
    assert (house.hide_render, house.show_in_front, house.display_type) == (
        False,
        False,
        "TEXTURED",
    )
    assert height(root, 5, 5) == pytest.approx(3, abs=0.01)
    house.location = 30, 0, 3
    update()
    assert [height(root, x, 0) for x in (0, 30)] == pytest.approx([0, -2], abs=0.01)


def test_bad_input_changes_nothing(blender):
    root = add()
    curve((0, 0, 0))
    before = census(), field_digest(root)
    far = [{"name": "", "location": (x, 0, 0)} for x in (900, 990)]
    for call, message in (
        (ops.road_from_curve, "two points"),
        (ops.river_from_curve, "two points"),
        (lambda: ops.road_from_curve(material="Tar"), "no material layer"),
        (lambda: ops.draw_road(points=far), "outside the terrain"),
        (lambda: ops.add_lake(location=(0, 0, -5)), "above the water"),
        (lambda: ops.find_route(start=(0, 0, 0), goal=(900, 0, 0)), "on the terrain"),
        (ops.trace_rivers, "level"),
    ):
        with pytest.raises(RuntimeError, match=message):
            call()
        assert (census(), field_digest(root)) == before


def test_traced_rivers_are_one_editable_curve(blender):
    root = add(**HILLS)
    ops.trace_rivers(count=3)
    assert len(bpy.context.object.data.splines) > 1
    assert len(water_objects(root)) == 1
    assert sound()


def test_a_found_road_winds_up_fuji_to_a_caves_mouth(blender, heightmaps):
    ops.import_heightmap(
        filepath=str(heightmaps / "fuji_grey16.png"),
        size=512.0,
        height_min=0.0,
        height_max=120.0,
        voxel_size=1.0,
    )
    root = bpy.context.object
    mouth, start = np.array((40, -30, height(root, 40, -30))), (170, -120, height(root, 170, -120))
    inside = mouth + np.array((-24, 18, 0))
    curve(mouth, inside)
    ops.tunnel_from_curve(radius=5, profile="ARCH", anchor="FLOOR")
    ops.find_route(start=start, goal=mouth)
    assert mouth[2] - start[2] > 0.2 * math.dist(mouth[:2], start[:2])
    assert steepest(root) < 0.104
    assert not is_air(root, inside + np.array((0, 0, 11)))
    assert sound()


def test_a_reopened_road_keeps_its_course_unless_it_was_moved_meanwhile(blender, tmp_path):
    root = add(**HILLS)
    curve((-80, -20, 0), (0, 25, 0), (80, -10, 0))
    ops.road_from_curve(width=6.0, max_grade=0.12)
    (before,) = byproducts_of(root).courses.values()
    root = reopen(tmp_path / "road.blend")
    (saved,) = terrain_of(root).note.courses.values()
    ops.update_view(location=(0, 0, 50))
    assert [*byproducts_of(root).courses.values()] == [saved]
    assert saved.as_arrays().keys() == before.as_arrays().keys()
    assert all(np.array_equal(a, before.as_arrays()[k]) for k, a in saved.as_arrays().items())
    root = reopen(tmp_path / "road.blend")
    bpy.data.objects["Path"].location.y += 30
    update()
    assert [c.digest for c in byproducts_of(root).courses.values()] != [before.digest]
    assert sound()


def test_a_lake_is_flooded_again_only_for_a_stroke_at_its_water(blender):
    root, _ = river_into_lake()
    ((key, water),) = byproducts_of(root).lakes.items()
    sculpt((-60, 70, 0), brush="RAISE", radius=6.0)
    assert byproducts_of(root).lakes[key] is water
    sculpt((30, 0, -5), brush="ADD", radius=3.0)
    sculpt((36, 6, -3), brush="RAISE", radius=6.0)
    assert byproducts_of(root).lakes[key].digest != water.digest


def test_work_that_is_replayed_above_a_road_does_not_fit_it_again(blender):
    root = add(**HILLS)
    curve((-80, -20, 0), (0, 25, 0), (80, -10, 0))
    ops.road_from_curve()
    before, place = dict(byproducts_of(root).courses), (0, 5, height(root, 0, 5))
    sculpt(place, brush="SMOOTH", radius=6.0)
    sculpt(place, brush="RAISE", radius=6.0)
    assert byproducts_of(root).courses == before


def test_a_river_follows_a_dug_floor_that_is_moved_under_it(blender):
    root = add()
    sculpt((0, 40, 0), radius=6.0)
    curve((-50, 0, 0), (0, 0, 0), (50, 0, 0))
    ops.river_from_curve()
    before, handle = field_digest(root), root.karst.edit_layers[0].object
    handle.location.y -= 40
    update()
    moved = field_digest(root)
    tracking.start_anew()  # which fits every shape again, as after an undo
    assert field_digest(root) == moved != before
    handle.location.y += 40
    update()
    assert field_digest(root) == before


def test_a_lake_has_followed_a_hidden_layer_before_that_is_shown(blender, monkeypatch):
    root, _ = river_into_lake()
    sculpt((36, 6, -3), brush="ADD", radius=6.0)
    show, seen = Terrain.show, []
    monkeypatch.setattr(
        Terrain, "show", lambda self: (seen.append(roads_and_water(root).digest), show(self))
    )
    before, root.karst.edit_layers[-1].mute = roads_and_water(root).digest, True
    assert seen == [roads_and_water(root).digest] != [before]


def test_a_linked_root_has_the_materials_that_lie_by_its_water(blender, tmp_path):
    root, _ = river_into_lake()
    ops.add_material_layer(name="Mud")
    root.karst.material_layers["Mud"].rules.use_water = True
    before, path = terrain_of(root).pool.look.rule, tmp_path / "water.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.wm.link(directory=f"{path}/Object/", filename="Terrain")
    ops.update_view(location=(0, 0, 50))
    assert before.geology.water and terrain_of(bpy.data.objects["Terrain"]).pool.look.rule == before


def test_a_curve_that_moved_while_a_chunk_was_being_edited_is_followed_afterwards(blender):
    root, path = river_into_lake()
    activate(shown(root)[0])
    bpy.ops.object.mode_set(mode="EDIT")
    path.location.y -= 40
    update()
    assert height(root, -50, -40) == 0
    bpy.ops.object.mode_set(mode="OBJECT")
    update()
    assert height(root, -50, -40) < -1
