"""Bake for Shot."""

import bpy
import numpy as np
import pytest

import scenes
from shots import add_camera, fly, picture, quick_render, read_picture, watching
from terrain_addon.core.policy import lens
from terrain_addon.scene.rendering.stored_bake import stored_bake
from terrain_addon.scene.storage.store import put_bytes


@pytest.fixture
def root(blender):
    """A flight from 1 km out into a cave."""
    root = scenes.add(size=2048.0)
    scenes.sculpt((-20, 0, 4), (0, 0, -8), (30, 0, -10), radius=6.0)
    add_camera((-1000, 0, 100), (0, 0, 0))
    fly({1: (-1000, 0, 100), 3: (-30, 0, 8), 4: (5, 0, -8)})
    quick_render()
    return root


def test_one_plan_serves_every_frame_and_view(root, tmp_path):
    scene = bpy.context.scene
    scene.frame_set(2)
    before = scenes.shape(root)
    bpy.ops.karst.bake_shot()
    baked = scenes.shape(root)
    assert scene.frame_current == 2
    assert baked != before
    assert {(0, -32, 0), (0, 0, 0)} <= scenes.terrain_of(root).model.chunks.keys()
    assert scenes.sound()

    bpy.ops.karst.update_view(location=(900, 900, 0))
    scene.render.use_motion_blur, scene.render.filepath = True, str(tmp_path / "frame")
    with watching(lambda: scenes.shape(root)) as seen:
        bpy.ops.render.render(animation=True)
    assert seen == [baked] * 4

    bpy.ops.karst.free_bake()
    bpy.ops.karst.update_view(location=(0, 0, 0))
    assert len(scenes.terrain_of(root).model.chunks) < 250
    assert stored_bake(root) is None


def test_the_file_renders_the_same_without_karst(root, tmp_path, new_blender):
    bpy.ops.karst.bake_shot()
    root.karst.debug_colors = True
    bpy.context.scene.frame_set(3)
    expected, baked = picture(tmp_path), scenes.shape(root)
    assert expected.std() > 0.05
    bpy.context.scene.render.filepath = "//farm.png"
    root = scenes.reopen(tmp_path / "shot.blend")
    new_blender("bpy.ops.render.render(write_still=True)", addon=False, blend=bpy.data.filepath)
    assert np.abs(read_picture(tmp_path / "farm.png") - expected).max() < 0.01

    bpy.ops.karst.update_view(location=(900, 900, 0))
    assert scenes.shape(root) == baked


def test_a_baked_terrain_still_takes_edits(root):
    bpy.ops.karst.bake_shot(frame_start=3, frame_end=4)
    baked = scenes.shape(root)
    assert stored_bake(root)[1:3] == (3, 4)
    scenes.sculpt((700, 700, 0))
    assert scenes.shape(root) != baked
    assert scenes.sound()


def test_undo_takes_the_bake_back(root):
    before = scenes.shape(root)
    bpy.ops.ed.undo_push()
    bpy.ops.karst.bake_shot("EXEC_DEFAULT", True)
    bpy.ops.ed.undo()
    assert scenes.shape(bpy.data.objects["Terrain"]) == before


def test_a_bake_for_other_voxels_or_a_damaged_one_is_not_used(root):
    bpy.ops.karst.bake_shot()
    root.karst.voxel_size = 2.0
    assert scenes.terrain_of(root).policy.shot is None
    root.karst.voxel_size = 1.0
    assert scenes.terrain_of(root).policy.shot
    orphan = b'{"lattice":[1.0,1024,1024],"frames":[1,4],"near":[[1,0,0]],"framed":[]}'
    for damaged in (b"{", b"[]", orphan):
        put_bytes(root.karst.store, "shot", damaged)
        assert scenes.terrain_of(root).policy.shot is None


def test_a_refused_bake_changes_nothing(root, monkeypatch):
    shape = scenes.shape(root)
    monkeypatch.setattr(lens, "MAX_CHUNKS", 70)
    with pytest.raises(RuntimeError, match="Raise Facet Size"):
        bpy.ops.karst.bake_shot()
    with pytest.raises(RuntimeError, match="not 5 to 2"):
        bpy.ops.karst.bake_shot(frame_start=5, frame_end=2)
    bpy.context.scene.camera = None
    with pytest.raises(RuntimeError, match="no camera"):
        bpy.ops.karst.bake_shot()
    assert (stored_bake(root), scenes.shape(root)) == (None, shape)
    assert bpy.context.scene.frame_current == 1
