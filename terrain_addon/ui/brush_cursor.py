"""The brush's cursor: its shape at true size, and the line where that meets the rock."""

from contextlib import suppress
from typing import Any

import bpy
import numpy as np

from ..core.arrays import Floats
from ..core.errors import KarstError
from ..core.field.field import Field
from ..core.field.floor import floor_at
from ..core.sculpt import outline
from ..core.sculpt.brushes import BRUSHES
from ..core.sculpt.guide import UP, pick
from ..core.sculpt.stroke import tip_for
from ..core.walking.figure import figure_lines
from ..scene.brush_settings import active_brush, options_of, tool_settings
from ..scene.notices import reported_once
from ..scene.properties.walk_settings import aids_of, player_of
from ..scene.roots import find_root
from ..scene.runtime import live_stroke
from ..scene.runtime.terrain import loaded_terrain
from ..scene.state import state
from ..scene.viewing.picking import Viewport, placement_of
from .overlay import pens

_REMOVES, _ADDS, _OTHER = (1.0, 0.45, 0.3), (0.35, 0.75, 1.0), (1.0, 0.9, 0.45)
_COLOURS = {
    **dict.fromkeys(("DIG", "ERODE", "LOWER"), _REMOVES),
    **dict.fromkeys(("ADD", "GROW", "RAISE"), _ADDS),
}


def draw_cursor(_context: Any, _tool: Any, mouse: tuple[int, int]) -> None:
    context = bpy.context
    brush = active_brush(context)
    if brush and context.region_data and (root := find_root(context)):
        with reported_once(), suppress(KarstError):  # a click reports that
            _draw(context, root, brush, state.pinned_cursor or mouse)


def _draw(context: Any, root: bpy.types.Object, name: str, mouse: tuple[int, int]) -> None:
    terrain, live = loaded_terrain(root), live_stroke.current()
    if not (terrain and root.visible_get()):
        return
    field, settings, brush = terrain.field, tool_settings(context, name), BRUSHES[name]
    size, is_solid = field.lattice.voxel_size, brush.spread == "SWEEP"
    tip = tip_for(field, options_of(settings, name, root))
    view = Viewport(context, root)
    if live:
        centre, normal, trail = live.guide.location / size, UP, []
        if not brush.apply:
            trail = [np.array([mark.location for mark in live.trail]) / size]
    elif hit := pick(field, view.ray_at(*mouse)):
        placement = placement_of(settings, root, tip, size, is_solid=is_solid)
        centre, normal = (hit.position + placement.offset(hit)) / size, hit.normal
        trail = [np.array([centre, hit.position / size + normal * tip.radius / 4])]
    else:
        return
    inner = tip.sized(tip.radius * max(settings.strength, 1e-3))
    if brush.on_heights:
        bold, faint = (outline.draped(field, each, centre) for each in (tip, inner))
    else:
        acting = inner if is_solid else tip
        bold = [] if live and is_solid else outline.contact(field, acting, centre, normal)
        faint = outline.cage(acting, centre)
        if not is_solid and settings.strength < 1:
            faint += outline.contact(field, inner, centre, normal)
    colour = _COLOURS.get(name, _OTHER)
    _lines(view, [line * size for line in faint], (*colour, 0.45), 1.0)
    _lines(view, [line * size for line in bold + trail], (0.0, 0.0, 0.0, 0.4), 4.0)
    _lines(view, [line * size for line in bold + trail], (*colour, 1.0), 2.0)
    if aids_of(context).show_figure:
        _draw_figure(context, view, field, root, centre * size)


def _draw_figure(
    context: Any, view: Viewport, field: Field, root: bpy.types.Object, point: Floats
) -> None:
    """Stand the player on the floor under the brush, upright in the world and facing the view."""
    if not (floor := floor_at(field, point)):
        return
    turn = view.to_world[:3, :3]
    right = np.array(context.region_data.view_matrix)[0, :3] * (1, 1, 0)
    person, capsule = figure_lines(player_of(root), right / (np.hypot(*right[:2]) or 1))
    for lines, colour, width in (
        (person, (0.0, 0.0, 0.0, 0.5), 4.0),
        (person, (1.0, 1.0, 1.0, 1.0), 2.0),
        (capsule, (1.0, 1.0, 1.0, 0.5), 1.0),
    ):
        placed: list[Floats] = [floor[0] + line @ np.linalg.pinv(turn).T for line in lines]
        _lines(view, placed, colour, width)


def _lines(view: Viewport, lines: list[Floats], colour: tuple[float, ...], width: float) -> None:
    pairs = [np.stack([line[:-1], line[1:]], axis=1) for line in map(view.pixels, lines)]
    ends = np.concatenate([np.empty((0, 2, 2)), *pairs])
    ends = ends[np.isfinite(ends).all(axis=(1, 2))].reshape(-1, 2)
    pens.gpu.state.blend_set("ALPHA")
    pens.draw_lines([pens.lines(np.pad(ends, ((0, 0), (0, 1))))], colour, width)
    pens.gpu.state.blend_set("NONE")
