"""A link's life: making, revising, undoing, saving, copying, applying and removing it."""

import bpy
import numpy as np
import pytest

from scenes import activate, add, census, field_digest, is_air, reopen, sculpt, shape, sound
from shapes import cave_points, cube, curve, tunnel
from terrain_addon.core.generators.tunnel import TunnelSettings
from terrain_addon.scene.layers import reading
from terrain_addon.scene.layers.linking import link_objects
from terrain_addon.scene.links.kinds import Recipe
from terrain_addon.scene.runtime.terrain import terrain_of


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


@pytest.mark.parametrize(
    ("make", "operator", "message"),
    [
        (lambda: bpy.ops.mesh.primitive_plane_add(), "stamp_mesh", "thinner than"),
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
    steps = link_objects(root, [obj], Recipe("TUNNEL", TunnelSettings()))
    assert next(progress for progress in steps if progress > 0.5) < 1
    steps.close()
    assert (field_digest(root), census()) == before


def test_sculpting_does_not_read_the_linked_objects_again(blender, monkeypatch):
    add()
    obj = tunnel()
    sculpt((0, 9, 0))
    reads, read = [], reading.read_shape
    monkeypatch.setattr(reading, "read_shape", lambda *given: reads.append(1) or read(*given))
    sculpt((2, 9, 0))
    assert sound() and not reads
    obj.location.x = 1
    assert sound() and len(reads) == 1


def test_a_click_in_the_list_selects_the_object(blender):
    root = add()
    first, _, manager = tunnel(), cube(), bpy.context.window_manager
    bpy.ops.karst.stamp_mesh()
    assert manager.karst_layer == 1
    manager.karst_layer = 0
    assert bpy.context.selected_objects == [first] and root.karst.active_edit_layer == 0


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


@pytest.mark.parametrize("small", [8.0, 32.0])
@pytest.mark.parametrize("kind", ["tunnel", "stamp"])
def test_apply_keeps_what_lies_beyond_the_rim(blender, kind, small):
    root = add()
    if kind == "tunnel":
        curve((15, 0, -12), (50, 0, -12))
        bpy.ops.karst.tunnel_from_curve()
    else:
        cube(size=30, location=(28, 0, -20))
        bpy.ops.karst.stamp_mesh()
    sculpt((30, 0, -12), brush="ADD", radius=2)
    whole = shape(root)
    root.karst.size = small
    bpy.ops.karst.apply_shape()
    root.karst.size = 128.0
    assert not root.karst.links and is_air(root, (40, 0, -12))
    assert sound() and shape(root) == whole
