"""The modal half of Sculpt. It records the path in the operator, so redo repeats it exactly."""

import time
from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np

from ..core.errors import KarstError
from ..core.sculpt.brushes import BRUSHES
from ..core.sculpt.guide import Guide, Mark, Touch, pick
from ..core.sculpt.stroke import tip_for
from ..scene.brush_settings import SHARED, tool_settings
from ..scene.layers.strokes import begin_stroke
from ..scene.layers.tracking import catch_up, notice_change
from ..scene.roots import active_root
from ..scene.runtime import live_stroke
from ..scene.runtime.live_stroke import LiveStroke
from ..scene.runtime.terrain import Terrain, terrain_of
from ..scene.shading.materials import show_weights
from ..scene.transforms import world_matrix
from ..scene.viewing.picking import Viewport, placement_of

_HOLD_TICKS = 10  # of the timer with the mouse still, before the brush goes on by itself
_TREMBLE = 3  # pixels that still count as still
_LONGEST_TICK = 0.25  # seconds; a stall must not become a leap
_DABS_A_SECOND = 3.0


class MouseStroke:
    """This mixin of the Sculpt operator turns the mouse's events into a stroke."""

    def invoke(self: Any, context: bpy.types.Context, event: bpy.types.Event) -> Any:
        if self.stroke or not context.region_data:
            return self.execute(context)
        with self.reporting():
            return self._begin(context, event)
        return {"CANCELLED"}

    def modal(self: Any, context: bpy.types.Context, event: bpy.types.Event) -> Any:
        if live_stroke.current() is not self._live:
            return {"CANCELLED", "PASS_THROUGH"}
        result = {"CANCELLED"}
        try:
            with self.reporting():
                result = self._handle(context, event, self._live)
        finally:
            if result == {"CANCELLED"}:
                live_stroke.abandon()
        return result

    def cancel(self: Any, context: bpy.types.Context) -> None:
        if live_stroke.current() is self._live:
            live_stroke.abandon()

    def _begin(self: Any, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        catch_up()
        root = active_root(context)
        terrain = terrain_of(root)
        terrain.check_editable()
        if not root.visible_get():
            raise KarstError("The terrain is hidden")
        settings = tool_settings(context, self.brush)
        for name in SHARED:
            if not self.given(name):
                setattr(self, name, getattr(settings, name))
        is_solid = BRUSHES[self.brush].spread == "SWEEP"
        if event.shift and BRUSHES[self.brush].smoother:
            self.brush = BRUSHES[self.brush].smoother
            is_solid = False
        elif event.ctrl:
            self.invert = True

        self.core_options(terrain)  # refuses a root that no ray can be cast into
        view, touch = Viewport(context, root), _touch(event)
        ray = view.ray_at(touch.x, touch.y)
        hit = pick(terrain.field, ray)
        if not hit:
            return {"CANCELLED"}
        if self.brush == "FLATTEN" and settings.plane != "HORIZONTAL":
            normal = hit.normal if settings.plane == "SURFACE" else -ray.direction
            self.normal = normal @ np.linalg.inv(view.to_world)[:3, :3]
        options = self.core_options(terrain)
        tip = tip_for(terrain.field, options)
        size = terrain.field.lattice.voxel_size
        placement = placement_of(settings, root, tip, size, is_solid=is_solid)
        radius = tip.radius * size
        guide = Guide(terrain.field.snapshot(), view.ray_at, placement, touch, hit, radius)
        if self.brush == "PAINT":
            show_weights(context.space_data)

        self._button = event.type if event.value == "PRESS" else "LEFTMOUSE"
        self._pen = settings.pressure_size, settings.pressure_strength
        self._bore_speed = settings.bore_speed / world_matrix(root).median_scale
        self._rest, self._still_ticks, self._ticked = touch, 0, time.perf_counter()
        live_stroke.abandon()
        self._live = live_stroke.begin(context, root, begin_stroke(terrain, options), guide)
        try:
            self._record(terrain, [Mark(guide.location, touch.pressure)])
            self._advance(context, terrain)
        except BaseException:
            live_stroke.abandon()
            raise
        assert context.window_manager
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _handle(
        self: Any, context: bpy.types.Context, event: bpy.types.Event, live: LiveStroke
    ) -> set[str]:
        """Handle an event and swallow it, so that no undo or other tool runs in mid-stroke."""
        is_undo = event.type == "Z" and (event.ctrl or event.oskey)
        if event.value == "PRESS" and (is_undo or event.type in ("ESC", "RIGHTMOUSE")):
            return {"CANCELLED"}
        terrain = live.terrain()
        if not terrain or terrain.field is not live.stroke.field:
            raise KarstError("The terrain changed in mid-stroke, so the stroke was taken back")
        if not live.is_released:
            self._follow(terrain, event, live)
        # Many moves may be queued: only the last of them needs the meshes.
        if event.type != "INBETWEEN_MOUSEMOVE":
            self._advance(context, terrain)
        if live.is_released and not live.stroke.is_behind:
            with terrain.editing():
                self.keep(terrain, live.stroke)
            live_stroke.end()
            notice_change()
            return {"FINISHED"}
        return {"RUNNING_MODAL"}

    def _follow(self: Any, terrain: Terrain, event: bpy.types.Event, live: LiveStroke) -> None:
        lifted = event.type == self._button and event.value == "RELEASE"
        if event.type in ("MOUSEMOVE", "INBETWEEN_MOUSEMOVE"):
            touch = _touch(event)
            if max(abs(touch.x - self._rest.x), abs(touch.y - self._rest.y)) > _TREMBLE:
                self._rest, self._still_ticks = touch, 0
            self._record(terrain, live.guide.move(touch))
        elif lifted or event.type == "WINDOW_DEACTIVATE":
            self._record(terrain, live.guide.finish())
            live.stroke.finish()
            live.is_released = True
        elif event.type == "TIMER":
            before, self._ticked = self._ticked, time.perf_counter()
            self._still_ticks += 1
            if self._still_ticks > _HOLD_TICKS and not live.stroke.is_behind:
                self._hold(terrain, live, min(self._ticked - before, _LONGEST_TICK))

    def _hold(self: Any, terrain: Terrain, live: LiveStroke, seconds: float) -> None:
        if live.stroke.brush is BRUSHES["DIG"] and self._bore_speed:
            self._record(terrain, live.guide.bore(self._bore_speed * seconds))
        elif live.stroke.brush.dwells:
            mark = live.trail[-1]._replace(is_start=False)
            self._record(terrain, [mark], dwell=_DABS_A_SECOND * seconds)

    def _record(self: Any, terrain: Terrain, marks: Iterable[Mark], dwell: float = 0.0) -> None:
        to_world = np.array(world_matrix(terrain.root), float)
        for mark in marks:
            item, touch = self.stroke.add(), self.touches.add()
            item.location = to_world[:3, :3] @ mark.location + to_world[:3, 3]
            touch.size, touch.pressure = (mark.pressure if used else 1.0 for used in self._pen)
            touch.is_start, touch.dwell = mark.is_start, dwell
            # Reading the point back rounds it as the redo panel will find it.
            self._live.stroke.extend(self.local_points(terrain, [item], [touch]))
            self._live.trail.append(mark)

    def _advance(self: Any, context: bpy.types.Context, terrain: Terrain) -> None:
        stroke = self._live.stroke
        self._live.work()
        if terrain.model.outdated:
            terrain.show()
        behind = f" {self._live.progress:.0%}" if stroke.is_behind else ""
        hint = "    Hold still: bore forward" if stroke.brush is BRUSHES["DIG"] else ""
        text = f"{stroke.brush.label}{behind}    Esc or right click: cancel{hint}"
        if text != getattr(self, "_status", "") and context.workspace:
            self._status = text
            context.workspace.status_text_set(text)


def _touch(event: bpy.types.Event) -> Touch:
    return Touch(event.mouse_x, event.mouse_y, event.pressure if event.is_tablet else 1.0)
