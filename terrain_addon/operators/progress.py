"""Long work in a modal loop, which shows its progress and which Esc cancels."""

import time
from typing import Any

import bpy

from ..core.steps import Steps, finished
from .base import KarstOperator

_SLICE = 0.1  # seconds of work between two looks at the keyboard
_NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM"}


class LongOperator(KarstOperator):
    """Subclasses define `steps`. `run` takes them all at once, and `begin` a slice at a time."""

    _timer: Any = None

    def steps(self, context: Any) -> Steps:
        """Yield the share that is done. If it is closed early, it must leave nothing changed."""
        raise NotImplementedError

    def status(self, share: float) -> str:
        return f"{self.bl_label}: {share:.0%}"

    def report_escape(self) -> None:
        """Tell the user what pressing Esc has left, if that needs saying."""

    def run(self, context: bpy.types.Context) -> None:
        finished(self.steps(context))

    def invoke(self, context: Any, event: bpy.types.Event) -> set[Any]:
        return self.begin(context)

    def begin(self, context: Any) -> set[Any]:
        self.scale_lengths()
        self._steps = self.steps(context)
        with self.reporting():
            if self._work() is None:
                return {"FINISHED"}
            manager = context.window_manager
            self._timer = manager.event_timer_add(0.01, window=context.window)
            manager.progress_begin(0, 100)
            manager.modal_handler_add(self)
            return {"RUNNING_MODAL"}
        return {"CANCELLED"}

    def modal(self, context: Any, event: bpy.types.Event) -> set[Any]:
        if event.type in _NAVIGATION:
            return {"PASS_THROUGH"}
        # Other input is held back: an edit or an undo would change what is being worked on.
        result = {"CANCELLED"}
        try:
            with self.reporting():
                if event.type == "ESC":
                    self.report_escape()
                else:
                    busy = event.type != "TIMER" or self._advance(context)
                    result = {"RUNNING_MODAL" if busy else "FINISHED"}
        finally:
            if result != {"RUNNING_MODAL"}:
                self.cancel(context)
        return result

    def cancel(self, context: Any) -> None:
        if self._timer:  # Closing a dialog calls this too.
            self._steps.close()
            context.window_manager.event_timer_remove(self._timer)
            self._timer = None
            context.window_manager.progress_end()
            if context.workspace:
                context.workspace.status_text_set(None)

    def _advance(self, context: Any) -> bool:
        """Work for one slice, show the progress, and tell whether more remains."""
        share = self._work()
        if share is not None:
            context.window_manager.progress_update(100 * share)
            context.workspace.status_text_set(f"{self.status(share)}. Esc cancels")
        return share is not None

    def _work(self) -> float | None:
        """Work for one slice, and return the share that is done, or None at the end."""
        deadline = time.monotonic() + _SLICE
        return next((share for share in self._steps if time.monotonic() > deadline), None)
