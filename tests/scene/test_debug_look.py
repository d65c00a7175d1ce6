"""Debug colours and hidden parts: what the meshes show, and where they must not go."""

import json

import numpy as np
import pytest

import extension
from scenes import add, sculpt
from terrain_addon import registration


@pytest.fixture
def root(blender):
    root = add(size=512.0)
    root.karst.ring_size = 1.0
    return root


def faces(root):
    """The centre of each face in the scene, and its material's name."""
    centres, names = [], []
    for obj in root.children:
        polygons = obj.data.polygons
        centre, index = np.empty(len(polygons) * 3, np.float32), np.empty(len(polygons), np.int32)
        polygons.foreach_get("center", centre)
        polygons.foreach_get("material_index", index)
        centres.append(centre.reshape(-1, 3))
        names.append(np.array([material.name for material in obj.data.materials], "U32")[index])
    return np.concatenate(centres), np.concatenate(names)


def colours_by_chunk(root):
    centres, names = faces(root)
    for chunk in json.loads(root.karst.plan):
        low, high = np.reshape(chunk["bounds"], (2, 2))
        yield chunk, set(names[((centres[:, :2] > low) & (centres[:, :2] < high)).all(axis=1)])


def test_mode_colours_match_the_plan(root):
    sculpt((-200, 160, 0))
    root.karst.debug_colors = True
    for chunk, colours in colours_by_chunk(root):
        body = {"MC": "Karst Marching Cubes", "HM": "Karst Heightmap"}[chunk["mode"]]
        assert colours == ({body, "Karst Transition"} if chunk["transitions"] else {body})


def test_lod_colours_match_the_plan(root):
    root.karst.debug_colors, root.karst.color_by = True, "LOD"
    for chunk, colours in colours_by_chunk(root):
        assert colours == {f"Karst LOD {chunk['lod']}"}


def test_edit_density_rises_with_digging(root):
    root.karst.debug_colors, root.karst.color_by = True, "EDITS"
    seen = []
    for radius in (2.0, 6.0, 10.0, 14.0):
        sculpt((16, 16, -2), radius=radius)
        chunks = list(colours_by_chunk(root))
        assert all((colours == {"Karst Unedited"}) != c["edited"] for c, colours in chunks)
        seen += next(colours for c, colours in chunks if c["bounds"] == [0, 0, 32, 32])
    assert seen == ["Karst Under 1", "Karst 1 to 4", "Karst 4 to 16", "Karst 16 or More"]


def test_main_meshes_and_seams_make_the_whole(root):
    shown = {}
    for parts in ("MAIN", "SEAMS", "BOTH"):
        root.karst.show_parts = parts
        shown[parts] = {tuple(centre) for centre in faces(root)[0].tolist()}
    assert 0 < len(shown["SEAMS"]) < len(shown["MAIN"])
    assert shown["MAIN"] == shown["BOTH"] - shown["SEAMS"]


@pytest.mark.parametrize("asked", [False, True])
def test_a_saved_file_has_the_aids_only_when_asked(blender, root, tmp_path, asked):
    def state(root):
        centres, names = faces(root)
        return len(centres), set(names)

    plain = state(root)
    root.karst.debug_colors, root.karst.show_parts = True, "SEAMS"
    root.karst.debug_in_renders = asked
    aided = state(root)
    path = str(tmp_path / "aided.blend")
    blender.ops.wm.save_as_mainfile(filepath=path)
    assert state(root) == aided != plain

    blender.ops.wm.open_mainfile(filepath=path)
    assert state(blender.data.objects["Terrain"]) == (aided if asked else plain)
    blender.ops.karst.check_seams()
    blender.ops.karst.update_view(location=(0, 0, 0))
    assert state(blender.data.objects["Terrain"]) == aided


def test_exports_leave_the_aids_out(blender, root, tmp_path):
    def export(name):
        blender.ops.karst.export(directory=str(tmp_path / name), layout="VIEW")
        if extension.in_real_program():  # Blender's exporter calls installed add-ons only
            blender.ops.export_scene.gltf(filepath=str(tmp_path / name / "blender.glb"))
        documents = [
            json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
            for data in (path.read_bytes() for path in sorted((tmp_path / name).glob("*.glb")))
        ]
        return [
            ([m["name"] for m in d["materials"]], sorted(a["count"] for a in d["accessors"]))
            for d in documents
        ]

    plain = export("plain")
    root.karst.debug_colors, root.karst.show_parts = True, "SEAMS"
    assert plain and export("aided") == plain
    assert set(faces(root)[1]) >= {"Karst Transition"}


def test_disabling_the_add_on_leaves_plain_meshes(root):
    plain = faces(root)
    root.karst.debug_colors, root.karst.show_parts = True, "MAIN"
    registration.unregister()
    try:
        centres, names = faces(root)
    finally:
        registration.register()
    assert (len(centres), set(names)) == (len(plain[0]), set(plain[1]))
