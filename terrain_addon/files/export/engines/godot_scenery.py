"""Godot's scenes for a tile's scatter and for the player."""

import json
from collections.abc import Iterator, Sequence

import numpy as np

from ..folder import Json
from ..scenery.batches import InstanceBatch
from .preset import EngineFile, template


def scatter_scene(
    stem: str, batches: list[InstanceBatch], files: dict[str, str], location: Sequence[float]
) -> bytes:
    """Return a scene with a MultiMesh for each batch. `files` has each model's file."""
    lines = ["[gd_scene format=3]"]
    lines += [f'[ext_resource type="Script" path="{stem}_scatter.gd" id="script"]']
    lines += [f'[ext_resource type="PackedScene" path="{f}" id="{m}"]' for m, f in files.items()]
    for batch in batches:
        numbers = ", ".join(f"{number:.7g}" for number in _transforms(batch))
        lines += [
            f'[sub_resource type="MultiMesh" id="{batch.name}"]',
            "transform_format = 1",
            f"instance_count = {len(batch.scales)}",
            f"buffer = PackedFloat32Array({numbers})",
        ]
    lines += ['[node name="Scatter" type="Node3D"]', f"position = {_y_up(location)}"]
    for batch in batches:
        lines += [
            f'[node name="{batch.name}" type="MultiMeshInstance3D" parent="."]',
            f"visibility_range_end = {batch.range}",
            f'multimesh = SubResource("{batch.name}")',
            'script = ExtResource("script")',
            f'model = ExtResource("{batch.model}")',
            f"solid = {str(batch.solid).lower()}",
            f"sky = {batch.sky}",
        ]
    return "\n".join([*lines, ""]).encode()


def _transforms(batch: InstanceBatch) -> list[float]:
    """Return each instance's matrix as three rows of four, one after the other."""
    positions, rotations = batch.with_y_up()
    axis, w = rotations[:, None, :3], rotations[:, None, 3:]
    twice = 2 * np.cross(axis, np.eye(3))
    columns = (np.eye(3) + w * twice + np.cross(axis, twice)) * batch.scales[:, None, None]
    matrices = np.concatenate((columns, positions[:, None]), axis=1).transpose(0, 2, 1)
    return list(matrices.round(5).ravel().tolist())


def shade_scene(stem: str, sky: dict[str, float]) -> bytes:
    """Return a scene that dims the props and the water that see less than the whole sky."""
    lines = [
        "[gd_scene format=3]",
        f'[ext_resource type="Script" path="{stem}_shade.gd" id="script"]',
        '[node name="Shade" type="Node"]',
        'script = ExtResource("script")',
        f"sky = {json.dumps(sky, sort_keys=True)}",
    ]
    return "\n".join([*lines, ""]).encode()


def player_files(stem: str, manifest: Json) -> Iterator[EngineFile]:
    player = manifest["player"]
    start = np.subtract(player["start"], manifest["file_origin"]).round(3).tolist()
    lines = [
        "[gd_scene format=3]",
        f'[ext_resource type="Script" path="{stem}_player.gd" id="script"]',
        '[node name="Player" type="CharacterBody3D"]',
        f"position = {_y_up(start)}",
        f"floor_max_angle = {player['slope']}",
        'script = ExtResource("script")',
        *(f"{key} = {player[key]}" for key in ("radius", "height", "step")),
    ]
    yield EngineFile(f"{stem}_player.gd", template("player.gd"))
    yield EngineFile(f"{stem}_player.tscn", "\n".join([*lines, ""]).encode())


def _y_up(point: Sequence[float]) -> str:
    return f"Vector3({point[0]}, {point[2]}, {-point[1]})"
