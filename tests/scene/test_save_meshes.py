"""With Save Meshes off, a file holds no chunk geometry, and still gives the same terrain."""

import numpy as np
import pytest

from scenes import add, reopen, sculpt, shape, shown, sound
from terrain_addon.core.box import Box
from terrain_addon.core.edits.channels import GROUND_PAINT, OPAQUE
from terrain_addon.scene.chunks import saved_note
from terrain_addon.scene.runtime.terrain import forget_terrains, terrain_of
from terrain_addon.scene.state import state
from worlds import assert_fresh


@pytest.fixture
def root(blender):
    """A dug terrain in the collection "Level", seen from one side, that saves no meshes."""
    level = blender.data.collections.new("Level")
    blender.context.scene.collection.children.link(level)
    layer = blender.context.view_layer
    layer.active_layer_collection = layer.layer_collection.children["Level"]
    root = add(source="NOISE", size=192.0)
    sculpt((0, 0, 0), radius=8.0)
    blender.ops.karst.update_view(location=(-300, 40, 60))
    root.karst.save_meshes = False
    return root


def saved_vertices(blender, path):
    with blender.data.temp_data() as data:
        with data.libraries.load(str(path)) as (source, target):
            target.meshes = [name for name in source.meshes if name.startswith("Karst Chunk")]
        return sum(len(mesh.vertices) for mesh in target.meshes)


def save_copy(blender, path):
    blender.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    return saved_vertices(blender, path)


def test_the_file_has_no_meshes_and_opens_with_the_same_plan(blender, root, tmp_path):
    before = shape(root), root.karst.plan
    assert save_copy(blender, tmp_path / "copy.blend") == 0
    assert (shape(root), root.karst.plan) == before
    root.hide_viewport = True
    root = reopen(tmp_path / "a.blend")
    root.hide_viewport = False
    assert (shape(root), root.karst.plan) == before and sound()
    root.karst.save_meshes = True
    assert save_copy(blender, tmp_path / "copy.blend") > 0


def test_a_failed_save_leaves_the_meshes(blender, root, tmp_path):
    before = shape(root)
    (tmp_path / "a.blend@").mkdir()  # where Blender writes first
    with pytest.raises(RuntimeError):
        blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert shape(root) == before


def test_undo_and_redo_across_a_save(blender, root, tmp_path):
    blender.ops.ed.undo_push()
    before = shape(root)
    sculpt((30, 0, 0), radius=9.0, brush="RAISE")
    blender.ops.ed.undo_push()
    after = shape(root)
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    blender.ops.ed.undo()
    assert shape(blender.data.objects["Terrain"]) == before != after
    blender.ops.ed.redo()
    assert shape(blender.data.objects["Terrain"]) == after


def test_a_chunk_that_the_user_changed_is_kept(blender, root, tmp_path):
    chunk = next(obj for obj in root.children if obj.type == "MESH" and obj.data.vertices)
    chunk.data.vertices[0].co.z += 1
    count = len(chunk.data.vertices)
    assert save_copy(blender, tmp_path / "a.blend") == count
    assert "Edited Karst Chunk" in blender.data.objects


def test_a_baked_terrain_keeps_its_meshes(blender, root, tmp_path):
    blender.ops.object.camera_add(location=(0, 0, 900))
    scene = blender.context.scene
    scene.camera, scene.frame_end = blender.context.object, 1
    blender.ops.karst.bake_shot()
    assert save_copy(blender, tmp_path / "a.blend") > 0


def test_a_terrain_that_cannot_be_read_keeps_its_meshes(blender, root, tmp_path):
    root.karst.store["format"] = 99
    assert save_copy(blender, tmp_path / "a.blend") > 0


@pytest.fixture
def library(blender, root, tmp_path):
    """The terrain's shape and its file, with an empty scene open."""
    before, path = shape(root), tmp_path / "library.blend"
    blender.ops.wm.save_as_mainfile(filepath=str(path))
    blender.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return before, path


def test_an_appended_terrain_is_as_it_was_saved(blender, library):
    before, path = library
    blender.ops.wm.append(directory=f"{path}/Collection/", filename="Level")
    assert shape(blender.data.objects["Terrain"]) == before


def test_a_linked_collection_says_why_it_is_empty_and_a_linked_root_shows(blender, library):
    _, path = library
    blender.ops.wm.link(directory=f"{path}/Collection/", filename="Level")
    assert "Turn on Save Meshes" in state.notices[-1]
    blender.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    blender.ops.wm.link(directory=f"{path}/Object/", filename="Terrain")
    blender.ops.karst.update_view(location=(-300, 40, 60))
    assert sound() and not state.notices


def colours(root):
    """Each shown vertex's colour, sorted."""
    layers = [obj.data.attributes["karst_color"].data for obj in shown(root)]
    values = [np.empty(4 * len(layer), np.float32) for layer in layers]
    for layer, out in zip(layers, values, strict=True):
        layer.foreach_get("color", out)
    return np.sort(np.concatenate(values))


def test_saved_meshes_are_kept_on_opening_and_still_follow_edits(blender, root, tmp_path):
    root.karst.save_meshes = True
    before = shape(root), colours(root)
    terrain = terrain_of(root := reopen(tmp_path / "a.blend"))
    terrain.show()
    assert terrain.pool.filled < len(shown(root)) / 2
    assert terrain.model.rebuilt < len(terrain.model.chunks) / 10 and not terrain.model.ground.count
    assert shape(root) == before[0] and np.array_equal(colours(root), before[1])
    sculpt((40, 0, 0), brush="RAISE", radius=9.0)
    assert shape(root) != before[0] and sound()
    blender.ops.karst.update_view(location=(200, 100, 60))
    assert_fresh(terrain.model)


def test_idle_ticks_mesh_the_saved_chunks_and_refill_nothing(blender, root, tmp_path):
    root.karst.save_meshes = True
    terrain = terrain_of(reopen(tmp_path / "a.blend"))
    terrain.show()
    filled, chunks = terrain.pool.filled, terrain.model.chunks.values()
    assert not all(chunk.is_meshed for chunk in chunks)
    while terrain.advance(0.008):
        pass
    assert all(chunk.is_meshed for chunk in chunks) and terrain.pool.filled == filled


def test_a_damaged_note_only_costs_time(blender, root, tmp_path):
    root.karst.save_meshes = True
    before, root = shape(root), reopen(tmp_path / "a.blend")
    root.karst.store["shown"][40] ^= 1
    forget_terrains()
    terrain_of(root).show()
    assert terrain_of(root).pool.filled >= len(shown(root)) and shape(root) == before


@pytest.mark.parametrize("change", ["a setting", "paint", "a release"])
def test_saved_meshes_are_not_kept_once_their_weights_may_differ(
    blender, root, tmp_path, monkeypatch, change
):
    root.karst.save_meshes = True
    root = reopen(tmp_path / "a.blend")
    if change == "a setting":
        root.karst.snow_line = -100
    elif change == "paint":
        with terrain_of(root).editing() as field:
            box = Box.over((0, 0, 9, 9))
            paint = np.full(box.shape, OPAQUE, np.float32)
            field.edits.write(field.edits.brush_layer(), GROUND_PAINT[3], box, paint)
    else:
        monkeypatch.setattr(saved_note, "REVISION", -1)
    terrain_of(root).show()
    assert terrain_of(root).pool.filled >= len(shown(root))


def test_meshes_that_lag_behind_the_model_are_not_vouched_for(blender, root, tmp_path):
    root.karst.save_meshes = True
    terrain_of(root).look_from([(0, 0, 10)])  # as a window's timer does, which then takes its time
    blender.ops.karst.convert_to_mesh()  # which takes the model to the plan, and hides the root
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert not state.notices and "shown" not in root.karst.store
