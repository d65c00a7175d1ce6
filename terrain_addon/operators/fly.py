"""The fly camera, which can also walk."""

import math
import time
from contextlib import ExitStack
from typing import Any

import bpy

from ..core.errors import KarstError
from ..core.flight import compass_point
from ..core.lengths import metres
from ..scene.notices import reported_once
from ..scene.properties import declare
from ..scene.properties.session import session_of
from ..scene.roots import active_root, find_root
from ..scene.state import state
from ..scene.viewing.views import flight_from, movable_space, north_of, read_view, refresh, set_view
from ..scene.walking.head_lamp import follow_view
from ..scene.walking.on_foot import OnFoot
from .base import KarstOperator
from .inspector import point_at

_MOVES = {  # right, ahead and up
    **dict.fromkeys(("W", "UP_ARROW"), (0, 1, 0)),
    **dict.fromkeys(("S", "DOWN_ARROW"), (0, -1, 0)),
    **dict.fromkeys(("A", "LEFT_ARROW"), (-1, 0, 0)),
    **dict.fromkeys(("D", "RIGHT_ARROW"), (1, 0, 0)),
    **dict.fromkeys(("E", "SPACE"), (0, 0, 1)),
    "Q": (0, 0, -1),
}
_SPEED_STEPS = {
    **dict.fromkeys(("WHEELUPMOUSE", "NUMPAD_PLUS", "EQUAL"), 1.25),
    **dict.fromkeys(("WHEELDOWNMOUSE", "NUMPAD_MINUS", "MINUS"), 0.8),
}
_SLOWEST, _FASTEST = 0.1, 10_000.0  # metres a second
_SHIFT_FACTOR = 4.0
_DEGREES_PER_PIXEL = 0.15
_LONGEST_STEP = 0.5  # seconds: a stall does not throw the view far away
_VIEW_STATE = (
    "view_perspective",
    "view_location",
    "view_rotation",
    "view_distance",
    "is_orthographic_side_view",
)
_HELP = (
    "WASD: move  |  E, Q: up, down  |  Shift: fast  |  Wheel: speed  |  L: lock altitude  |  "
    "F: freeze plan  |  Ctrl C: copy viewpoint  |  Tab: walk  |  Click, Enter: stay  |  "
    "Esc: go back"
)
_WALK_HELP = "WASD: walk  |  Shift: run  |  Tab: fly  |  Click, Enter: stay  |  Esc: go back"


class Pilot:
    """A pilot moves the view during one flight, from take-off until `land`."""

    def __init__(self, context: Any, event: bpy.types.Event, *, walk: bool = False) -> None:
        space = movable_space(context)
        self.view_id: int = space.region_3d.as_pointer()
        self._view = read_view(space)._replace(ortho=False)
        self.flight = flight_from(self._view)
        self.on_foot = OnFoot(active_root(context), self.flight.position) if walk else None
        if walk:
            self.flight.pitch = 0.0
        self._clip_start = space.clip_start
        values = {name: getattr(space.region_3d, name) for name in _VIEW_STATE}
        self._start = {k: v.copy() if hasattr(v, "copy") else v for k, v in values.items()}
        self._north = north_of(find_root(context))
        self._keys: set[str] = set()
        self._fast = False
        self._mouse, self._time = (event.mouse_x, event.mouse_y), time.monotonic()
        self._timer = context.window_manager.event_timer_add(1 / 60, window=context.window)
        context.window.cursor_modal_set("NONE")
        self._enter_mode(context)
        self._move(context, 0.0)
        self._place(context)

    def readout(self, speed: float) -> str:
        flight = self.flight
        (x, y, z), heading = map(metres, flight.position.tolist()), flight.heading - self._north
        lock = "    altitude locked" if flight.altitude_locked else ""
        if self.on_foot:
            speed, lock = self.on_foot.speed, "    on foot"
        return (
            f"({x:.1f}, {y:.1f}, {z:.1f})    {round(heading) % 360:03}° {compass_point(heading)}"
            f"    {metres(speed):,.1f} m/s{lock}"
        )

    def steer(self, context: Any, event: bpy.types.Event) -> None:
        session, flight, now = session_of(context), self.flight, time.monotonic()
        seconds, self._time = min(now - self._time, _LONGEST_STEP), now
        changed = bool(self._keys or (self.on_foot and not self.on_foot.walker.is_at_rest))
        if changed:
            self._move(context, seconds)
        self._fast = event.shift
        if event.type == "MOUSEMOVE":
            (x, y), self._mouse = self._mouse, (event.mouse_x, event.mouse_y)
            right, up = event.mouse_x - x, event.mouse_y - y
            flight.turn(right * _DEGREES_PER_PIXEL, up * _DEGREES_PER_PIXEL)
            changed = True
        elif event.type == "WINDOW_DEACTIVATE":  # the keys' releases will go to another program
            self._keys.clear()
        elif event.value == "RELEASE":
            self._keys.discard(event.type)
        elif event.value == "PRESS" and not event.is_repeat:
            self._press(session, event)
            changed = True
        if changed:
            self._place(context)

    def change_mode(self, context: Any) -> None:
        """Land or take off. Raises KarstError, and goes on flying, if there is nowhere to stand."""
        self.on_foot = None if self.on_foot else OnFoot(active_root(context), self.flight.position)
        self._enter_mode(context)

    def go_back(self, context: Any) -> None:
        for name, value in self._start.items():
            setattr(context.space_data.region_3d, name, value)
        refresh(context.space_data)

    def land(self, context: Any) -> None:
        context.window_manager.event_timer_remove(self._timer)
        state.walking_view = 0
        if context.area and context.area.type == "VIEW_3D":
            context.space_data.clip_start = self._clip_start
        for window in context.window_manager.windows:
            window.cursor_modal_restore()
        if context.workspace:
            context.workspace.status_text_set(None)
        if context.area:
            context.area.tag_redraw()

    def _enter_mode(self, context: Any) -> None:
        state.walking_view = self.view_id if self.on_foot else 0
        context.workspace.status_text_set(_WALK_HELP if self.on_foot else _HELP)
        # The eye comes within a radius of a wall, and nearer still to a ceiling.
        nearest = self.on_foot.player.radius / 8 if self.on_foot else math.inf
        context.space_data.clip_start = min(self._clip_start, nearest)

    def _move(self, context: Any, seconds: float) -> None:
        ways = {(0, 0, 0), *(_MOVES[key] for key in self._keys)}
        right, ahead, up = map(sum, zip(*ways, strict=True))
        flight, factor = self.flight, _SHIFT_FACTOR if self._fast else 1
        if self.on_foot:
            speed = self.on_foot.speed * factor / (math.hypot(right, ahead) or 1)
            eye = self.on_foot.advance(flight.heading, right * speed, ahead * speed, seconds)
            flight.position = eye
        else:
            flight.move(right, ahead, up, session_of(context).fly_speed * factor * seconds)

    def _press(self, session: Any, event: bpy.types.Event) -> None:
        operators: Any = bpy.ops
        if event.type in _MOVES:
            self._keys.add(event.type)
        elif event.type in _SPEED_STEPS and self.on_foot:
            speed = self.on_foot.speed * _SPEED_STEPS[event.type]
            height = self.on_foot.player.height
            self.on_foot.speed = min(max(speed, height / 8), height * 8)
        elif event.type in _SPEED_STEPS:
            speed = session.fly_speed * _SPEED_STEPS[event.type]
            session.fly_speed = min(max(speed, _SLOWEST / session.unit), _FASTEST / session.unit)
        elif event.type == "L":
            self.flight.altitude_locked = not self.flight.altitude_locked
        elif find_root(bpy.context):
            if event.type == "F":
                operators.karst.freeze_plan()
            elif event.type == "C" and (event.ctrl or event.oskey):
                operators.karst.copy_viewpoint()

    def _place(self, context: Any) -> None:
        eye, rotation = tuple(self.flight.position.tolist()), self.flight.rotation
        set_view(context.space_data, self._view._replace(eye=eye, rotation=rotation))
        if session_of(context).show_inspector:
            region = [r for r in context.area.regions if r.type == "WINDOW"][-1]
            with context.temp_override(region=region):
                point_at(context, region.x + region.width / 2, region.y + region.height / 2)
        follow_view()
        context.area.tag_redraw()


def current_pilot() -> Pilot | None:
    pilot: Pilot | None = state.pilot
    return pilot


def _land(context: bpy.types.Context) -> None:
    flown, state.pilot = current_pilot(), None
    if flown:
        flown.land(context)


class KARST_OT_fly(KarstOperator):
    """Fly the view with W, A, S, D and the mouse. Esc returns to where you began"""

    bl_label = "Fly"
    bl_options = {"BLOCKING", "GRAB_CURSOR"}

    walk = declare.switch(
        "Walk", "Start on foot, with the player's size, gravity and collision", once=True
    )

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        on_foot = "Walk the ground under the view as the player, with W, A, S, D and the mouse"
        return on_foot if properties.walk else ""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        in_view = context.area is not None and context.area.type == "VIEW_3D"
        return in_view and state.pilot is None and not bpy.app.background

    def run(self, context: bpy.types.Context) -> None:
        raise KarstError("Fly needs the keyboard and the mouse: call it with 'INVOKE_DEFAULT'")

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[Any]:
        assert context.window_manager
        with self.reporting():
            state.pilot = Pilot(context, event, walk=self.walk)
            context.window_manager.modal_handler_add(self)
            return {"RUNNING_MODAL"}
        return {"CANCELLED"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[Any]:
        pilot, pressed = current_pilot(), event.type if event.value == "PRESS" else ""
        with reported_once():
            if pilot and pressed in {"ESC", "RIGHTMOUSE"}:
                pilot.go_back(context)
            elif pressed in {"LEFTMOUSE", "RET", "NUMPAD_ENTER"}:
                _land(context)
                return {"FINISHED"}
            elif pilot:
                if pressed == "TAB" and not event.is_repeat:
                    with self.reporting():
                        pilot.change_mode(context)
                pilot.steer(context, event)
                return {"PASS_THROUGH" if event.type.startswith("TIMER") else "RUNNING_MODAL"}
        _land(context)
        return {"CANCELLED"}

    def cancel(self, context: bpy.types.Context) -> None:
        _land(context)


def _navigation_menu(menu: Any, context: bpy.types.Context) -> None:
    menu.layout.operator("karst.fly", text="Karst Fly")
    menu.layout.operator("karst.fly", text="Karst Walk").walk = True


menus = (("VIEW3D_MT_view_navigation", _navigation_menu),)


def register(undo: ExitStack) -> None:
    undo.callback(lambda: _land(bpy.context))
