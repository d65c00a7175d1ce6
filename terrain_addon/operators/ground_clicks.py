"""Operators that first take one point or several, which the user shows on the terrain."""

import math
from typing import Any

import bpy
import numpy as np

from ..core.arrays import Floats
from ..core.errors import KarstError
from ..core.sculpt.guide import pick
from ..scene.notices import redraw, set_status
from ..scene.roots import active_root
from ..scene.runtime.terrain import terrain_of
from ..scene.state import state
from ..scene.viewing.picking import Viewport
from .base import KarstOperator

_DRAWN_SPACING = 45  # pixels between the points that a drag leaves
_SAME_PLACE = 5  # pixels
_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NUMPAD_", "NDOF")
_CONFIRM = {"RET", "NUMPAD_ENTER", "SPACE", "RIGHTMOUSE"}


class GroundClickOperator(KarstOperator):
    """Subclasses have a `location`, which one click fills in before `run`."""

    prompt = "Click the ground  |  Esc: cancel"

    def point_under(self, context: Any, x: int, y: int) -> Any:
        """Return the world-space point that a click at a pixel of the window means, or None."""
        return point_on_ground(context, x, y)

    def invoke(self, context: Any, event: bpy.types.Event) -> set[Any]:
        if self.given("location"):
            return self.execute(context)
        if not (context.area and context.area.type == "VIEW_3D"):
            self.report({"ERROR"}, "This needs a 3D view to click in")
            return {"CANCELLED"}
        context.window.cursor_modal_set("EYEDROPPER")
        set_status(self.prompt)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: bpy.types.Event) -> set[Any]:
        if event.value != "PRESS" or event.type not in ("LEFTMOUSE", "RIGHTMOUSE", "ESC"):
            return {"PASS_THROUGH"}  # so that the user can still move the view
        self.cancel(context)
        with self.reporting():
            if event.type == "LEFTMOUSE":
                if (point := self.point_under(context, event.mouse_x, event.mouse_y)) is None:
                    raise KarstError("There is no ground under the mouse")
                self.properties.location = point
                return self.execute(context)
        return {"CANCELLED"}

    def cancel(self, context: Any) -> None:
        context.window.cursor_modal_restore()
        set_status(None)


class ClickingOperator(KarstOperator):
    """Subclasses define `has_points` and `take`, and set `prompt`. `run` then does the work."""

    bl_options = {"REGISTER", "UNDO"}
    prompt: str
    clicks = 0  # that end the gathering, or 0 if the user ends it

    def has_points(self) -> bool:
        """Tell whether the caller gave the points, so that none need be clicked."""
        raise NotImplementedError

    def take(self, points: list[Floats]) -> None:
        """Put the world-space points into the operator's properties."""
        raise NotImplementedError

    def invoke(self, context: Any, event: bpy.types.Event) -> set[Any]:
        if self.has_points() or not (context.area and context.area.type == "VIEW_3D"):
            return self.execute(context)
        self._points: list[Floats] = []
        self._last, self._is_pressed = (-math.inf, 0.0), False
        context.window.cursor_modal_set("CROSSHAIR")
        set_status(f"{self.prompt}. Esc cancels")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: bpy.types.Event) -> set[Any]:
        is_press = event.value == "PRESS"
        if event.type in _CONFIRM and is_press and not self.clicks and len(self._points) > 1:
            return self._finish(context)
        if event.type in ("ESC", *_CONFIRM) and is_press:
            self.cancel(context)
            return {"CANCELLED"}
        if event.type.startswith(_NAVIGATION) or (event.alt and event.type == "LEFTMOUSE"):
            return {"PASS_THROUGH"}
        if event.type == "BACK_SPACE" and is_press:
            self._points[-1:], self._last = [], (-math.inf, 0.0)
        if event.type == "LEFTMOUSE":
            self._is_pressed = is_press
        mouse, point = (event.mouse_x, event.mouse_y), None
        with self.reporting():
            point = point_on_ground(context, *mouse)
        if point is not None:
            is_dragged = self._is_pressed and not self.clicks
            is_click = event.type == "LEFTMOUSE" and (is_press or not self.clicks)
            least = _SAME_PLACE if is_click else _DRAWN_SPACING if is_dragged else math.inf
            if math.dist(mouse, self._last) > least:
                self._points.append(point)
                self._last = mouse
        if self.clicks and len(self._points) == self.clicks:
            return self._finish(context)
        state.sketch = [p.tolist() for p in (*self._points, point) if p is not None]
        redraw()
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        state.sketch = []
        context.window.cursor_modal_restore()
        set_status(None)
        redraw()

    def _finish(self, context: Any) -> set[Any]:
        self.cancel(context)
        self.take(self._points)
        return self.execute(context)


def point_on_ground(context: Any, x: int, y: int) -> Floats | None:
    """Return the world-space point of the terrain at a pixel of the window, if there is one."""
    root = active_root(context)
    with context.temp_override(region=region_under(context, x, y)):
        view = Viewport(context, root)
    hit = pick(terrain_of(root).field, view.ray_at(x, y))
    return view.to_world[:3] @ np.append(hit.position, 1) if hit else None


def region_under(context: Any, x: int, y: int) -> Any:
    """Return the quarter of a quad view that holds a pixel of the window, or else the main view."""
    views = [region for region in context.area.regions if region.type == "WINDOW"]
    under = (r for r in views if 0 <= x - r.x < r.width and 0 <= y - r.y < r.height)
    return next(under, views[-1])
