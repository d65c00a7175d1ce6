"""The layers as a Godot material: a triplanar shader, its settings and its textures."""

from collections.abc import Iterator

from ..ground import Ground
from .preset import Extra, template


def material_name(ground: Ground) -> str:
    return f"{ground.stem}_material.tres"


def material_files(ground: Ground) -> Iterator[Extra]:
    shader = f"{ground.stem}_triplanar.gdshader"
    yield Extra(shader, template("triplanar.gdshader"))
    resources = [f'[ext_resource type="Shader" path="{shader}" id="shader"]']
    values = ['shader = ExtResource("shader")']
    for index, layer in enumerate(ground.layers):
        values.append(f"shader_parameter/color_{index} = Vector3{tuple(layer.color)}")
        values.append(f"shader_parameter/scale_{index} = {float(layer.scale)}")
    lines = ['[gd_resource type="ShaderMaterial" format=3]', *resources, "[resource]", *values, ""]
    yield Extra(material_name(ground), "\n".join(lines).encode())
