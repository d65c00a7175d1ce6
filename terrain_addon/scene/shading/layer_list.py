"""The list of a terrain's material layers, and the rule that it amounts to."""

from typing import Any

import bpy

from ...core.edits.channels import MAX_MATERIALS
from ...core.errors import KarstError
from ...core.materials.ground_points import Geology
from ...core.materials.rule import LAYER_NAMES, SNOW, Rule, RuledLayer
from ..notices import notify
from ..properties.material_settings import IMAGE_ROLES
from ..properties.rule_settings import rules_from
from ..properties.strata_settings import strata_of
from ..roots import settings_of
from ..state import quietly, state
from ..units import scale_defaults

_FIRST_FOUR = (  # colour, scale in metres and roughness
    ((0.085, 0.12, 0.035), 2.0, 0.95),
    ((0.22, 0.2, 0.17), 4.0, 0.85),
    ((0.19, 0.135, 0.085), 2.0, 0.95),
    ((0.82, 0.84, 0.87), 4.0, 0.6),
)


def layers_of(root: bpy.types.Object) -> list[Any]:
    """Return the material layers in the list's order. A root that has none gets the first four."""
    layers = settings_of(root).material_layers
    if not layers and root.override_library and root.override_library.reference:
        return layers_of(root.override_library.reference)  # type: ignore[arg-type]
    if not layers:
        with quietly():
            _add_first_four(settings_of(root))
    return list(layers)


def _add_first_four(settings: Any) -> None:
    """Add them as new, or from the groups `grass` and so on, in which format 1 keeps them."""
    for channel, (colour, scale, roughness) in enumerate(_FIRST_FOUR):
        name, layer = LAYER_NAMES[channel], settings.material_layers.add()
        layer.name, layer.channel, layer.pattern = name, channel, name.upper()
        layer.color, layer.scale, layer.roughness = colour, scale / settings.unit, roughness
        layer.hide_repeats = False
        if channel == SNOW:
            layer.variation = 1.05, 1.03, 1
        saved = settings.get(name.lower(), {})
        for key in ("label", "color", "scale", "roughness", "bump"):
            if key in saved:
                setattr(layer, key, saved[key])
        for key in (f"{role}_image" for role in IMAGE_ROLES):
            if isinstance(saved.get(key), bpy.types.Image):
                setattr(layer, key, saved[key])
        layer.normal_format = "DIRECTX" if saved.get("normal_format") else "OPENGL"
        if saved:
            del settings[name.lower()]


def layer_in(root: bpy.types.Object, channel: int) -> Any:
    return next(layer for layer in layers_of(root) if layer.channel == channel)


def layer_named(root: bpy.types.Object, name: str) -> Any:
    layers = layers_of(root)
    if layer := next((layer for layer in layers if layer.name == name), None):
        return layer
    known = ", ".join(layer.name for layer in layers)
    raise KarstError(f"The terrain has no material layer {name!r}, only {known}")


def channel_named(request: tuple[Any, str]) -> int:
    """Return the channel for the name that was given to a shape. An unknown one changes nothing."""
    owner, name = request
    try:
        return int(layer_named(owner.id_data, name).channel) if name else -1
    except KarstError as error:
        notify(str(error))
        return int(owner.material_channel)


def new_layer(root: bpy.types.Object, name: str) -> Any:
    """Add a layer at the end, in the lowest free channel. A name that is taken gets a number."""
    layers = layers_of(root)
    free = set(range(MAX_MATERIALS)) - {layer.channel for layer in layers}
    if not free:
        raise KarstError(
            f"A terrain may have up to {MAX_MATERIALS} material layers: remove one first"
        )
    names = (name, *(f"{name}.{number:03}" for number in range(1, MAX_MATERIALS)))
    taken = {layer.name for layer in layers}
    with quietly():
        layer = settings_of(root).material_layers.add()
        layer.name, layer.channel = next(name for name in names if name not in taken), min(free)
        scale_defaults(layer)
        scale_defaults(layer.rules)
    return layer


def rule_of(root: bpy.types.Object) -> Rule:
    settings, layers = settings_of(root), layers_of(root)
    ruled = (RuledLayer(layer.channel, rules_from(layer.rules), layer.amount) for layer in layers)
    return Rule(
        settings.rock_slope,
        settings.snow_line,
        settings.shore_line,
        1.0 if settings.blends_in_units else settings.unit,
        channels=tuple(sorted(layer.channel for layer in layers)),
        ruled=tuple(layer for layer in ruled if layer.rules.conditions),
        geology=geology_of(root),
    )


def geology_of(root: bpy.types.Object) -> Geology:
    """Return what the rules of materials and scatter sets know of the root besides its field."""
    # Without a rule that reads it, moving a river need not count as a change of the rules.
    water = state.of(root).water if has_water_rules(root) else None
    return Geology(strata_of(settings_of(root)), water)


def has_water_rules(root: bpy.types.Object) -> bool:
    """Tell whether a material or a scatter set is placed by its distance from water."""
    ruled = *(layer.rules for layer in layers_of(root)), *settings_of(root).scatter_sets
    return any(rules.use_water for rules in ruled)


def images_of(layer: Any) -> dict[str, Any]:
    """Return the images that a layer has, by role."""
    return {role: image for role in IMAGE_ROLES if (image := getattr(layer, f"{role}_image"))}
