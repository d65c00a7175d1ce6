"""`blender -c karst`, without the process. scripts/check_export.py runs the real one."""

import json

import pytest

from exports import contents, export, small_world
from terrain_addon.operators.command_line import main


@pytest.fixture
def blend(blender, tmp_path):
    settings = small_world(blender).karst_export
    settings.directory, settings.tile_size, settings.lods = "//saved", 32, 2
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "world.blend"))
    return str(tmp_path / "world.blend")


def test_it_starts_from_the_saved_settings_and_equals_the_operator(blender, blend, tmp_path):
    export(blender, tmp_path / "operator", format="FBX", error=0.1)
    for shard in ("2/2", "1/2"):
        assert main(["export", blend, "--format", "fbx", "--error", "0.1", "--shard", shard]) == 0
    assert contents(tmp_path / "saved") == contents(tmp_path / "operator")


def test_a_region_and_an_estimate(blend, tmp_path, capsys):
    words = ["export", blend, "-o", str(tmp_path / "part"), "--region", "-9", "-9", "9", "-1"]
    assert main([*words, "--estimate"]) == 0
    assert "2 files" in capsys.readouterr().out and not (tmp_path / "part").exists()
    assert main(words) == 0
    assert len(list((tmp_path / "part").glob("*.glb"))) == 2


def test_a_terrain_in_another_scene_keeps_its_place(blender, blend, tmp_path):
    blender.data.objects["World"].location = 5, 6, 7
    blender.context.window.scene = blender.data.scenes.new("Menu")
    blender.ops.wm.save_mainfile()
    assert main(["export", blend, "--lods", "1"]) == 0
    manifest = json.loads((tmp_path / "saved" / "World.manifest.json").read_text())
    assert manifest["tiles"][0]["location"] == [5, 6, 7]


def test_exit_codes_tell_misuse_from_failure(blender, blend, capsys):
    for words, code, message in [
        (["export", "--help"], 0, "--shard I/N"),
        ([], 2, "COMMAND"),
        (["export", blend, "--shard", "3/2"], 2, "A shard is I/N"),
        (["export", blend, "--lods", "0"], 2, "LODs"),
        (["export", blend + "x"], 1, "world.blendx"),
        (["export", __file__], 1, "test_command_line.py"),
        (["export", blend, "--terrain", "Moon"], 1, "It has: World"),
        (["export", blend, "-o", blend], 1, "Could not write"),
    ]:
        assert main(words) == code
        assert message in "".join(capsys.readouterr())
