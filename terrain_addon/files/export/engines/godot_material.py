"""The layers as a Godot material: a triplanar shader, its settings and its textures."""

from collections.abc import Iterator

import numpy as np

from ..ground import Ground
from ..textures import image_file, to_srgb
from .preset import Extra, template

_TEXTURE_IMPORT = b'[remap]\nimporter="texture"\n[params]\nmipmaps/generate=true\n'


def material_name(ground: Ground) -> str:
    return f"{ground.stem}_material.tres"


def material_files(ground: Ground) -> Iterator[Extra]:
    shader = f"{ground.stem}_triplanar.gdshader"
    yield Extra(shader, template("triplanar.gdshader"))
    resources = [f'[ext_resource type="Shader" path="{shader}" id="shader"]']
    values = ['shader = ExtResource("shader")']
    for index, layer in enumerate(ground.layers):
        # As in Blender, an image takes the place of the plain value.
        color = (
            [1, 1, 1]
            if "color" in layer.images
            else to_srgb(np.array(layer.color)).round(4).tolist()
        )
        bump = layer.bump * ("normal" in layer.images)
        parameters = {
            "color": f"Color{(*color, 1)}",
            "grain": float("color" not in layer.images),
            "roughness": 1.0 if "roughness" in layer.images else layer.roughness,
            "scale": layer.scale,
            "bump": f"Vector2{(bump, -bump if layer.green_down else bump)}",
        }
        for role, image in layer.images.items():
            suffix, content = image_file(image, is_color=role == "color")
            key = f"layer{index}_{role}"
            file = f"{ground.stem}_{key}{suffix}"
            yield Extra(file, content)
            yield Extra(f"{file}.import", _TEXTURE_IMPORT, advise=lambda _: None)
            resources.append(f'[ext_resource type="Texture2D" path="{file}" id="{key}"]')
            parameters[f"{role}_map"] = f'ExtResource("{key}")'
        values += [f"shader_parameter/{key}_{index} = {value}" for key, value in parameters.items()]
    lines = ['[gd_resource type="ShaderMaterial" format=3]', *resources, "[resource]", *values, ""]
    yield Extra(material_name(ground), "\n".join(lines).encode())
