"""`root.karst_walk` is a terrain's player, and `window_manager.karst_aids` what views show."""

from typing import Any

import bpy

from ...core.walking.player import PLAYERS, Player
from ..units import metres_per_unit
from . import declare

PRESET_ITEMS = [
    (name, preset.label, preset.description, number)
    for number, (name, preset) in enumerate(PLAYERS.items())
]
PLAYER_FIELDS = "radius", "height", "step", "slope"
_CUSTOM = 100  # a stored number, which leaves room for more presets


def _preset_chosen(settings: Any, context: bpy.types.Context) -> None:
    """Copy a preset's numbers, so that a custom player starts from the last one."""
    if settings.preset in PLAYERS or not settings.is_property_set("radius"):
        player = preset_player(settings.preset if settings.preset in PLAYERS else "ANY")
        for name, value in vars(player).items():
            setattr(settings, name, value)


class KarstWalkSettings(bpy.types.PropertyGroup):
    signal = "overlay_changed"

    preset = declare.choice(
        "Player",
        "Who walks this terrain",
        items=[*PRESET_ITEMS, ("CUSTOM", "Custom", "A player of your own size", _CUSTOM)],
        update=_preset_chosen,
        signal=None,
    )
    radius = declare.length(
        "Radius", "The radius of the player's capsule", default=Player.radius, min=1e-4
    )
    height = declare.length(
        "Height", "The height of the player's capsule", default=Player.height, min=1e-4
    )
    step = declare.length(
        "Step", "The highest ledge that the player walks up", default=Player.step, min=0.0
    )
    slope = declare.angle(
        "Slope",
        "The steepest ground that the player stands on",
        default=Player.slope,
        min=0.02,
        max=1.55,
    )


class KarstAids(bpy.types.PropertyGroup):
    signal = "overlay_changed"

    show_footing = declare.switch("Colors", "Show the last Check Walk on the ground", default=True)
    show_caves = declare.switch("X-Ray", "See the caves through the rock")
    show_figure = declare.switch("Figure", "Stand a figure of the player's size under the brush")
    head_lamp = declare.switch(
        "Head Lamp",
        "Light a view that uses the scene's lights, while it walks or is under the "
        "ground. The lamp is neither rendered nor saved",
        default=True,
    )


def walk_settings_of(root: bpy.types.Object) -> KarstWalkSettings:
    return root.karst_walk  # type: ignore[attr-defined, no-any-return]


def aids_of(context: bpy.types.Context) -> KarstAids:
    return context.window_manager.karst_aids  # type: ignore[union-attr, no-any-return]


def preset_player(name: str) -> Player:
    """Return a preset's player in Blender units."""
    player, unit = PLAYERS[name].player, metres_per_unit()
    return Player(player.radius / unit, player.height / unit, player.step / unit, player.slope)


def player_of(root: bpy.types.Object) -> Player:
    """Return a terrain's player in Blender units. Raises KarstError if it is no capsule."""
    settings = walk_settings_of(root)
    if settings.preset in PLAYERS:
        return preset_player(settings.preset)
    return Player(*(getattr(settings, name) for name in PLAYER_FIELDS))


attached = {
    "Object.karst_walk": declare.pointer(KarstWalkSettings, "Karst Walk", "A terrain's player"),
    "WindowManager.karst_aids": declare.pointer(
        KarstAids, "Karst Aids", "Aids to getting about a terrain"
    ),
}
