"""Tunnels and stamps through the operators, as the user revises their objects."""

import bpy  # isort: skip  # on the wheel, bmesh is there only after this
import bmesh
import numpy as np
import pytest

from scenes import (
    activate,
    add,
    census,
    field_digest,
    is_air,
    reopen,
    sculpt,
    shape,
    sound,
    triangles,
)
from terrain_addon.scene import guard
from terrain_addon.scene.attached import refresh
from terrain_addon.scene.attached.geometry import read_paths
from terrain_addon.scene.attached.links import link_objects
from terrain_addon.scene.attached.recipe import Recipe
from terrain_addon.scene.terrain import terrain_of


def curve(*points, name="Path"):
    data = bpy.data.curves.new(name, "CURVE")
    data.dimensions = "3D"
    spline = data.splines.new("POLY")
    spline.points.add(len(points) - 1)
    for point, (x, y, z, *radius) in zip(spline.points, points, strict=True):
        point.co, point.radius = (x, y, z, 1), (*radius, 1)[0]
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    activate(obj)
    return obj


def tunnel(**options):
    obj = curve((-20, 0, -12), (20, 0, -12))
    bpy.ops.karst.tunnel_from_curve(**{"radius": 4, **options})
    return obj


def cube(**options):
    bpy.ops.mesh.primitive_cube_add(**{"size": 10, "location": (0, 0, -12), **options})
    return bpy.context.object


def edit_mesh(obj, change):
    mesh = bmesh.new()
    mesh.from_mesh(obj.data)
    change(mesh)
    mesh.to_mesh(obj.data)
    mesh.free()


def cave_points(root):
    points = triangles(root).reshape(-1, 3)
    return points[points[:, 2] < -1]


def test_a_tunnel_follows_its_curve_and_keeps_brush_work(blender):
    root = add()
    sculpt((0, 30, -9))
    obj = tunnel()
    sculpt((0, 0, -12), brush="ADD", radius=2)
    sculpt((10, 4, -12), brush="SMOOTH")
    assert is_air(root, (10, 0, -12)) and not is_air(root, (0, 0, -12))
    assert obj.hide_render and obj.display_type == "WIRE"
    first = shape(root)

    obj.location.y, obj.name = -20, "Renamed"
    assert sound()
    assert is_air(root, (0, -20, -12)) and is_air(root, (0, 30, -9))
    assert not is_air(root, (-10, 0, -12))
    obj.data.splines[0].points[1].radius = 2
    assert sound() and is_air(root, (20, -20, -19)) and not is_air(root, (-20, -20, -17))
    root.karst.links[0].mute = True
    assert not is_air(root, (0, -20, -12))
    root.karst.links[0].mute = False
    obj.location.y, obj.data.splines[0].points[1].radius = 0, 1
    assert sound() and shape(root) == first


@pytest.mark.parametrize("kind", ["bezier_circle", "nurbs_circle", "nurbs_path", "bezier_curve"])
def test_every_kind_of_curve_is_followed_as_blender_draws_it(blender, kind):
    root = add()
    getattr(bpy.ops.curve, f"primitive_{kind}_add")(location=(3, 0, -25), rotation=(0.3, 0, 1))
    obj = bpy.context.object
    obj.scale, obj.data.resolution_u = (14, 20, 9), 64
    bpy.ops.karst.tunnel_from_curve(radius=3)
    line = np.array([obj.matrix_world @ vertex.co for vertex in obj.to_mesh().vertices])
    obj.to_mesh_clear()
    distances = np.linalg.norm(cave_points(root)[::7, None] - line, axis=2)
    assert np.abs(distances.min(axis=1) - 3).max() < 0.12 and distances.min(axis=0).max() < 3.5


def test_a_curve_is_followed_in_edit_mode_and_through_a_hook(blender):
    root, obj = add(), tunnel()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.curve.select_all(action="SELECT")
    bpy.ops.transform.translate(value=(0, 15, 0))
    assert sound() and is_air(root, (0, 15, -12)) and not is_air(root, (0, 0, -12))
    bpy.ops.object.hook_add_newob()
    bpy.ops.object.mode_set(mode="OBJECT")
    obj.modifiers[0].object.location.z -= 10
    assert sound() and is_air(root, (0, 15, -22)) and not is_air(root, (0, 15, -12))


@pytest.mark.parametrize("kind", ["ARRAY", "MIRROR", "NODES", "SIMPLE_DEFORM"])
def test_a_modifier_that_the_tunnel_cannot_follow_is_named(blender, kind):
    root, obj = add(), curve((-20, 0, -12), (20, 0, -12))
    obj.modifiers.new("Thick", "SOLIDIFY")
    modifier = obj.modifiers.new("Mine", kind)
    with pytest.raises(RuntimeError, match="cannot follow the modifier 'Mine'"):
        bpy.ops.karst.tunnel_from_curve()
    assert not root.karst.links
    modifier.show_viewport = False
    bpy.ops.karst.tunnel_from_curve()
    assert is_air(root, (0, 0, -12))


def test_a_deforming_modifier_is_followed_on_the_spline(blender):
    root, obj = add(), curve((-20, 0, -12), (20, 0, -12))
    modifier = obj.modifiers.new("Twist", "SIMPLE_DEFORM")
    modifier.angle = np.pi / 2
    with pytest.raises(RuntimeError, match="Apply on Spline"):
        bpy.ops.karst.tunnel_from_curve()
    modifier.use_apply_on_spline = True
    bpy.ops.karst.tunnel_from_curve()
    assert is_air(root, (0, 0, -8.5)) and not is_air(root, (19, 0, -12))


@pytest.mark.parametrize("kind", ["bezier_curve", "bezier_circle", "nurbs_path", "nurbs_circle"])
def test_a_curves_object_gives_the_path_of_the_curve_that_it_was(blender, kind):
    getattr(bpy.ops.curve, f"primitive_{kind}_add")(radius=9)
    (before,) = read_paths(bpy.context.object)
    bpy.ops.object.convert(target="CURVES")
    assert bpy.context.object.type == "CURVES"
    (after,) = read_paths(bpy.context.object)
    assert np.allclose(before, after, atol=1e-4)


def test_a_tunnel_follows_hair_through_its_points(blender):
    root, hair = add(), bpy.data.objects.new("Fur", bpy.data.hair_curves.new("Fur"))
    stops = [(-20, 0, -12), (0, 15, -12), (20, 0, -12)]
    hair.data.add_curves([3])
    for point, stop, radius in zip(hair.data.points, stops, (0.01, 0.01, 0.005), strict=True):
        point.position, point.radius = stop, radius
    bpy.context.scene.collection.objects.link(hair)
    activate(hair)
    bpy.ops.karst.tunnel_from_curve(radius=4)
    assert all(is_air(root, stop) for stop in stops) and not is_air(root, (0, 0, -12))
    assert is_air(root, (-20, 0, -9)) and not is_air(root, (20, 0, -9))
    hair.location.z = -20
    bpy.context.view_layer.update()
    assert is_air(root, (0, 15, -32)) and not is_air(root, (0, 15, -12))


def test_a_linked_root_that_is_made_local_keeps_its_tunnels(blender, tmp_path):
    add()
    tunnel()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.wm.link(directory=f"{tmp_path}/a.blend/Object/", filename="Terrain")
    bpy.ops.object.make_local(type="ALL")
    bpy.ops.karst.update_view()
    assert is_air(bpy.data.objects["Terrain"], (0, 0, -12))


def test_deleting_undo_and_redo(blender):
    ops, states = blender.ops, []

    def step():
        ops.ed.undo_push()  # before the terrain has caught up, as in a window
        assert sound()
        states.append(shape(bpy.data.objects["Terrain"]))

    add()
    step()
    obj = tunnel()
    step()
    obj.location.y = 20
    step()
    sculpt((0, -20, 0))
    step()
    ops.object.delete()
    step()
    assert len(set(states)) == 5 and not is_air(bpy.data.objects["Terrain"], (0, 20, -12))
    for move, expected in ((ops.ed.undo, states[-2::-1]), (ops.ed.redo, states[1:])):
        for state in expected:
            move()
            assert sound() and shape(bpy.data.objects["Terrain"]) == state


def test_opening_a_file_or_moving_the_terrain_recomputes_nothing(blender, tmp_path):
    root = add()
    root.location, root.rotation_euler.z = (3.3, 1.7, 0.1), 0.4
    tunnel(roughness=0.5, profile="ARCH")
    cube(location=(0, 20, 0))
    bpy.ops.karst.stamp_mesh(operation="ADD")
    before = shape(root), root.karst.store["revision"]
    root = reopen(tmp_path / "links.blend")
    root.location.x, root.scale = 777.7, (2, 2, 2)
    assert sound() and (shape(root), root.karst.store["revision"]) == before
    bpy.data.objects["Path"].location.z -= 5
    assert sound() and shape(root) != before[0]


def test_a_new_voxel_size_carves_anew_in_the_same_order(blender):
    root = add(voxel_size=2.0)
    tunnel()
    sculpt((0, 0, -12), brush="ADD", radius=7)
    root.karst.voxel_size = 0.5
    assert sound() and not is_air(root, (0, 0, -12))
    points = cave_points(root)
    wall = points[np.abs(np.abs(points[:, 0]) - 15) < 3]
    assert np.abs(np.hypot(wall[:, 1], wall[:, 2] + 12) - 4).max() < 0.03


@pytest.mark.parametrize("with_curve", [False, True])
def test_a_duplicate_has_tunnels_of_its_own(blender, with_curve):
    root, obj = add(), tunnel()
    before = shape(root)
    activate(root)
    obj.select_set(with_curve)
    bpy.ops.object.duplicate()
    twin = bpy.context.object
    bpy.ops.transform.translate(value=(300, 0, 0))
    bpy.ops.karst.update_view(location=(300, 0, 0))
    assert twin != root and is_air(twin, (300, 0, -12))
    twin.karst.links[0].object.location.y += 20
    assert sound() and is_air(twin, (300, 20, -12)) and not is_air(twin, (300, 0, -12))
    assert shape(root) == before and root.karst.links[0].object == obj


def test_apply_keeps_the_shape_and_remove_takes_it_back(blender):
    root = add()
    bare, obj = shape(root), tunnel()
    bpy.ops.karst.remove_shape()
    assert shape(root) == bare and not terrain_of(root).field.edits.bitmap
    assert not (obj.hide_render or obj.parent or root.karst.links)
    bpy.ops.karst.tunnel_from_curve(radius=4)
    carved = shape(root)
    bpy.ops.karst.apply_shape()
    bpy.data.objects.remove(obj)
    assert sound() and shape(root) == carved != bare
    with pytest.raises(RuntimeError, match="Select"):
        bpy.ops.karst.apply_shape()


def test_a_stamp_has_its_modifiers_and_transform_even_when_disabled(blender):
    root, obj = add(), cube(size=2, location=(0.3, 0, -20), rotation=(0.5, 0.2, 0.1))
    obj.scale = (-9, 9, 9)
    obj.modifiers.new("Smooth", "SUBSURF").levels = 4
    cast = obj.modifiers.new("Sphere", "CAST")
    cast.factor, cast.size, cast.use_radius_as_size = 1, 1, False
    bpy.ops.karst.stamp_mesh()
    for hidden, y in ((False, 0), (True, 31)):
        obj.hide_viewport, obj.location.y, names = hidden, y, census()
        assert sound() and census() == names
        radii = np.linalg.norm(cave_points(root) - (0.3, y, -20), axis=1)
        assert np.abs(radii - 9).max() < 0.1


def _split(mesh):
    bmesh.ops.split_edges(mesh, edges=mesh.edges[:])


def _flip_one(mesh):
    bmesh.ops.reverse_faces(mesh, faces=mesh.faces[:][5:])


def _overlap(mesh):
    bmesh.ops.create_cube(mesh, size=4)


@pytest.mark.parametrize("change", [_split, _flip_one, _overlap])
def test_untidy_meshes_stamp_like_clean_ones(blender, change):
    root, obj = add(), cube()
    bpy.ops.karst.stamp_mesh()
    clean, before = shape(root), field_digest(root)
    assert np.abs(np.abs(cave_points(root) - (0, 0, -12)).max(axis=1) - 5).max() < 0.01
    edit_mesh(obj, change)
    obj.location.x = 32
    assert sound() and field_digest(root) != before
    obj.location.x = 0
    assert sound() and shape(root) == clean


def test_an_open_mesh_gets_a_message_and_keeps_its_last_shape(blender):
    root, obj = add(), cube()
    bpy.ops.karst.stamp_mesh()
    before = shape(root)
    edit_mesh(obj, lambda mesh: mesh.faces.remove(mesh.faces[:][0]))
    obj.data.update()
    assert sound() and shape(root) == before
    assert "not closed: 4 edges" in guard.notices[-1]
    with pytest.raises(RuntimeError, match="not closed"):
        bpy.ops.karst.apply_shape()


@pytest.mark.parametrize(
    ("make", "operator", "message"),
    [
        (lambda: bpy.ops.mesh.primitive_monkey_add(), "stamp_mesh", "not closed"),
        (lambda: cube(size=5000), "stamp_mesh", "surface may be up to"),
        (lambda: cube(location=(900, 0, 0)), "stamp_mesh", "outside the terrain"),
        (lambda: curve((0, 0, 0), (9, 0, 0)), "stamp_mesh", "no faces"),
        (cube, "tunnel_from_curve", "Select a"),
        (lambda: curve((0, 0, 0)), "tunnel_from_curve", "two points"),
        (lambda: curve((0, 0, 0), (np.nan, 0, 0)), "tunnel_from_curve", "finite"),
        (lambda: curve((0, 0, 0, 99), (9, 0, 0)), "tunnel_from_curve", "radius must be"),
    ],
)
def test_bad_objects_change_nothing(blender, make, operator, message):
    root = add()
    make()
    before = shape(root), census()
    with pytest.raises(RuntimeError, match=message):
        getattr(bpy.ops.karst, operator)()
    assert (shape(root), census()) == before
    assert not (root.karst.links or bpy.context.object.hide_render)


def test_work_that_is_dropped_midway_changes_nothing(blender):
    root, obj = add(), curve((-60, 0, -9), (60, 0, -9))
    before = field_digest(root), census()
    steps = link_objects(root, [obj], Recipe("TUNNEL"))
    assert next(progress for progress in steps if progress > 0.5) < 1
    steps.close()
    assert (field_digest(root), census()) == before


def test_sculpting_does_not_read_the_linked_objects_again(blender, monkeypatch):
    add()
    obj = tunnel()
    sculpt((0, 9, 0))
    reads, read = [], refresh.work_for
    monkeypatch.setattr(refresh, "work_for", lambda *given: reads.append(1) or read(*given))
    sculpt((2, 9, 0))
    assert sound() and not reads
    obj.location.x = 1
    assert sound() and len(reads) == 1


def test_the_list_and_the_selection_follow_each_other(blender):
    add()
    first, second, manager = tunnel(), cube(), bpy.context.window_manager
    bpy.ops.karst.stamp_mesh()
    assert manager.karst_shape == 1
    manager.karst_shape = 0
    assert bpy.context.selected_objects == [first]
    bpy.ops.object.delete()
    assert manager.karst_shape == 1 and not second.select_get()


def test_an_edit_is_not_missed_when_a_setting_changes_right_after_it(blender):
    root, first = add(), cube()
    bpy.ops.karst.stamp_mesh()
    cube(location=(30, 0, -12))
    bpy.ops.karst.stamp_mesh()
    first.modifiers.new("Grow", "DISPLACE").strength = 12
    root.karst.links[1].operation = "ADD"
    assert sound() and is_air(root, (7, 0, -12))


def test_an_appended_terrain_brings_its_shapes_and_is_copied_with_its_scene(blender, tmp_path):
    add().location.x = 5
    tunnel()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "caves.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.append(directory=str(tmp_path / "caves.blend" / "Object"), filename="Terrain")
    root = bpy.data.objects["Terrain"]
    bpy.ops.karst.update_view(location=(0, 0, 0))
    assert is_air(root, (-20, 0, -12))
    bpy.ops.scene.new(type="FULL_COPY")
    twin = bpy.data.objects["Terrain.001"]
    twin.karst.links[0].object.location.y = 20
    bpy.ops.karst.update_view(location=(0, 0, 0))
    assert is_air(twin, (0, 20, -12)) and not is_air(root, (0, 20, -12))


def test_export_catches_up_and_so_does_a_removal_by_script(blender, tmp_path):
    root, obj = add(), tunnel()
    obj.location.y = 20
    bpy.ops.karst.export(directory=str(tmp_path), format="OBJ", layout="VIEW")
    assert is_air(root, (0, 20, -12))
    bpy.data.objects.remove(obj)
    assert sound() and not terrain_of(root).field.edits.bitmap


def test_moving_one_control_point_rebuilds_only_the_chunks_near_it(blender):
    root = add(size=512)
    obj = curve(*((x, 9 * np.sin(x), -12) for x in range(-200, 201, 20)))
    obj.data.splines[0].type = "NURBS"
    obj.data.splines[0].order_u = 4
    bpy.ops.karst.tunnel_from_curve(roughness=0.4)
    model = terrain_of(root).model
    before = dict(model.chunks)
    obj.data.splines[0].points[2].co.z += 3
    assert sound()
    rebuilt = [chunk.spec.rect for node, chunk in model.chunks.items() if chunk is not before[node]]
    assert rebuilt and max(rect[0] for rect in rebuilt) < -100


def test_an_upright_curve_with_a_bevel_gives_a_shaft_of_that_radius(blender):
    root = add()
    curve((0, 0, 9), (0, 0, -40), (30, 0, -40)).data.bevel_depth = 5
    bpy.ops.karst.tunnel_from_curve()
    points = cave_points(root)
    wall = points[points[:, 2] > -30]
    assert np.abs(np.hypot(wall[:, 0], wall[:, 1]) - 5).max() < 0.05
