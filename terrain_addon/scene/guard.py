"""Telling the user of a problem that arose outside an operator."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ..core.errors import KarstError

notices: list[str] = []
"""What the panel shows until the user dismisses it, oldest first."""

_reported: set[str] = set()


def notify(message: str) -> None:
    if message in notices:
        return
    notices[:] = [*notices[-2:], message]
    print(f"Karst: {message}", file=sys.stderr)
    redraw()


def redraw() -> None:
    manager = bpy.context.window_manager
    for window in manager.windows if manager else ():
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


def render_job_runs() -> bool:
    """A render started from the interface, which calls handlers on a thread of its own."""
    app: Any = bpy.app
    return bool(app.is_job_running("RENDER"))


def timers_may_work() -> bool:
    """Timers fire during a render too, when changing the scene would crash it."""
    manager = bpy.context.window_manager
    return bool(manager and not manager.is_interface_locked and not render_job_runs())


@contextmanager
def reported_once() -> Iterator[None]:
    """For timers and handlers: an error is reported the first time, and never gets out."""
    try:
        yield
    except Exception as error:
        message = str(error) if isinstance(error, KarstError) else f"Unexpected error: {error!r}"
        if message not in _reported:
            _reported.add(message)
            if not isinstance(error, KarstError):
                traceback.print_exc()
            notify(message)


def forget() -> None:
    notices.clear()
    _reported.clear()
