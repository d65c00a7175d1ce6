"""Which settings each brush shows, in the redo panel, the sidebar and the tool header."""

from typing import Any

from ..core.sculpt.brushes import BRUSHES

_OWN = {"FLATTEN": "sides", "ROUGHEN": "grain", "PAINT": "layer"}


def draw_own_option(layout: Any, owner: Any, brush: str) -> None:
    if brush in _OWN:
        layout.prop(owner, _OWN[brush])


def draw_stroke_options(layout: Any, owner: Any, brush: str) -> None:
    draw_own_option(layout, owner, brush)
    layout.prop(owner, "shape")
    if not BRUSHES[brush].on_heights:
        layout.prop(owner, "height")
    if owner.shape == "BOX":
        layout.prop(owner, "angle")
    if BRUSHES[brush].spread in ("DABS", "WHOLE"):
        layout.prop(owner, "falloff")
    if BRUSHES[brush].spread == "DABS":
        layout.prop(owner, "spacing")
