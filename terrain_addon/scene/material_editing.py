"""Adding, moving and removing material layers, and giving a terrain a ready look."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import filterfalse
from typing import Any

import bpy

from ..core.edits.channels import MAX_MATERIALS
from ..core.edits.layer import PackedStroke
from ..core.errors import KarstError
from ..core.materials.paint import painted_channels
from ..core.materials.rule import LAYERS, relief_of
from ..core.revising.rebuild import UNBUILT
from ..core.revising.record import unpack
from ..core.steps import finished
from .layers.revising import Revision
from .properties.rule_settings import RANGES
from .roots import settings_of
from .runtime.changes import changing
from .runtime.terrain import terrain_of
from .shading.layer_list import layer_in, layer_named, layers_of, new_layer
from .shading.materials import natural_group, natural_material, rebuild_material
from .shading.ready_looks import READY_LOOKS, Layer
from .units import scale_defaults

_LEAST_RELIEF = 150.0  # metres; a flatter landscape is all lowland to a look
_FAR = 100_000.0  # metres; a line this far from the root meets no ground
_IDENTITY = {"name", "label", "channel", "rules", "rna_type"}


@contextmanager
def changing_layers(root: bpy.types.Object) -> Iterator[Any]:
    """Change several layers as one, with one new node group and one refill of the chunks."""
    terrain_of(root).check_editable()
    with changing(root) as settings:
        yield settings
    rebuild_material(root)
    terrain_of(root).show_chunks()  # which takes the unused layers out of the shader


def add_layer(root: bpy.types.Object, name: str) -> None:
    """Add a layer that lies nowhere yet. A name such as Moss brings that look with it."""
    if not name.strip():
        raise KarstError("A material layer needs a name")
    ready = (x for look in READY_LOOKS.values() for x in look.layers if x["name"] == name)
    with changing_layers(root) as settings:
        layer = new_layer(root, name)
        _set_finish(layer, next(ready, {}), settings.unit)
        settings.active_material_layer = len(settings.material_layers) - 1


def move_layer(root: bpy.types.Object, name: str, index: int) -> None:
    layers = layers_of(root)
    start = layers.index(layer_named(root, name))
    if not 0 <= index < len(layers):
        raise KarstError(f"The index must be from 0 to {len(layers) - 1}")
    with changing_layers(root) as settings:
        settings.material_layers.move(start, index)
        settings.active_material_layer = index


def remove_layer(root: bpy.types.Object, name: str) -> None:
    """Remove a layer with its paint, so that the next layer in its channel starts clean."""
    channel = layer_named(root, name).channel
    if channel in LAYERS:
        raise KarstError(
            f"{name} is one of the four layers that lie under all others. Change its look instead"
        )
    _take_back_paint(root, channel)
    for link in settings_of(root).links:
        if link.material_channel == channel:
            link.material_channel = -1
    with changing_layers(root):
        _drop(root, channel)


def apply_look(
    root: bpy.types.Object, name: str, adjust: Callable[[Any], None] = lambda settings: None
) -> None:
    """Restyle the first four layers, and replace those that an earlier look added.

    The user's own layers stay on top, as does any that was painted or that a shape names.
    `adjust` may change the terrain's settings further, before the material is built once.
    """
    look, field = READY_LOOKS[name], terrain_of(root).field
    first, more = look.layers[: len(LAYERS)], look.layers[len(LAYERS) :]
    used = painted_channels(field) | {link.material_channel for link in settings_of(root).links}
    earlier = {x.name: x.channel for x in layers_of(root) if x.from_look}
    again = {row["name"]: earlier[row["name"]] for row in more if row["name"] in earlier}
    dropped = set(earlier.values()) - set(again.values()) - used
    if (excess := len(layers_of(root)) - len(dropped) + len(more) - len(again) - MAX_MATERIALS) > 0:
        raise KarstError(f"{look.label} needs room for {excess} more material layers: remove some")
    with changing_layers(root) as settings:
        low, high = relief_of(field)
        heights = low, max(high - low, _LEAST_RELIEF / settings.unit)
        for channel in dropped:
            _drop(root, channel)
        for channel in set(earlier.values()) - dropped:
            _reset(layer_in(root, channel).rules)
        for index, row in enumerate(look.layers):
            channel = index if row in first else again.get(row["name"])
            layer = new_layer(root, row["name"]) if channel is None else layer_in(root, channel)
            _reset(layer)
            _reset(layer.rules)
            layer.from_look = row not in first
            if row in first:
                layer.name = row["name"]
            _set_finish(layer, row, settings.unit)
            _set_rules(layer, row, settings.unit, heights)
            settings.material_layers.move(layers_of(root).index(layer), index)
        settings.rock_slope = math.radians(look.rock_slope)
        snowy = look.snow_line is not None and high - low >= heights[1]
        settings.snow_line = (
            low + (look.snow_line or 0) * heights[1] if snowy else _FAR / settings.unit
        )
        if not natural_group(settings.material):
            settings.material = natural_material(root)
        adjust(settings)


def _take_back_paint(root: bpy.types.Object, channel: int) -> None:
    """Remove the strokes that painted a material, and make their edit layers again without them."""

    def paints_it(stroke: PackedStroke) -> bool:
        options = unpack(stroke).options
        return (options.brush, options.material, options.invert) == ("PAINT", channel, False)

    revision = Revision(root)
    revision.put(
        [
            replace(info, strokes=tuple(filterfalse(paints_it, info.strokes)), digest=UNBUILT)
            for info in revision.infos
            if any(map(paints_it, info.strokes))
        ]
    )
    finished(revision.rebuild())
    with revision:
        pass


def _drop(root: bpy.types.Object, channel: int) -> None:
    settings = settings_of(root)
    settings.material_layers.remove(layers_of(root).index(layer_in(root, channel)))
    last = len(settings.material_layers) - 1
    settings.active_material_layer = min(settings.active_material_layer, last)


def _reset(group: Any) -> None:
    for prop in group.bl_rna.properties:
        if prop.identifier not in _IDENTITY:
            group.property_unset(prop.identifier)
    scale_defaults(group)


def _set_finish(layer: Any, row: Layer, unit: float) -> None:
    for key in row.keys() & {"pattern", "color", "variation", "roughness", "bump", "strata"}:
        setattr(layer, key, row[key])
    if "scale" in row:
        layer.scale = row["scale"] / unit


def _set_rules(layer: Any, row: Layer, unit: float, heights: tuple[float, float]) -> None:
    """Set a row's rules. `heights` are the lowest ground and the rise to the highest."""
    rules = layer.rules
    layer.amount, rules.place = row.get("amount", 1), row.get("place", "ANY")
    factors = {"slope": math.pi / 180, "height": heights[1], "depth": 1 / unit, "water": 1 / unit}
    for name in row.keys() & RANGES.keys():
        setattr(rules, f"use_{name}", True)
        for end, value in zip(("min", "max", "blend"), row[name], strict=True):
            base = heights[0] if name == "height" and end != "blend" else 0
            setattr(rules, f"{name}_{end}", base + value * factors.get(name, 1))
    if "noise" in row:
        rules.use_noise, rules.noise_seed, rules.noise_blend = True, 10 * layer.channel, 0.5
        rules.noise_size, rules.noise_cover = row["noise"][0] / unit, row["noise"][1]
