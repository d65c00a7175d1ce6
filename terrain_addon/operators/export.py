"""Export Terrain."""

import textwrap
import time
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

from ..core.errors import KarstError
from ..files.export.estimate import estimate
from ..files.export.ground import ground_of
from ..files.export.job import Job
from ..files.export.options import Options
from ..scene.attached.tracking import catch_up
from ..scene.roots import active_root
from .base import KarstOperator
from .export_settings import (
    NAMES,
    ExportProperties,
    directory_of,
    draw_options,
    options_of,
    saved_settings,
)

_SLICE = 0.1  # seconds of work between two looks at the keyboard
_NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM"}


class KARST_OT_export(ExportProperties, KarstOperator):
    """Export the terrain as tiles with LODs for a game engine, or as it is shown"""

    bl_idname = "karst.export"
    bl_label = "Export Terrain"

    shard: StringProperty(
        name="Shard",
        description="Export only part I of N of the tiles, written as I/N",
        options={"HIDDEN", "SKIP_SAVE"},
    )
    use_saved: BoolProperty(
        name="Use Saved Settings",
        description="Start the dialog from the settings in the Export panel",
        options={"HIDDEN", "SKIP_SAVE"},
    )
    filter_folder: BoolProperty(
        name="Folders", description="Show folders", default=True, options={"HIDDEN"}
    )

    _interactive = False
    _estimated: tuple[Options, list[str]] | None = None

    def invoke(self, context: Any, event: bpy.types.Event) -> set[Any]:
        with self.reporting():
            root = active_root(context)
            if self.use_saved:
                for name in NAMES:
                    setattr(self.properties, name, getattr(saved_settings(root), name))
            self._interactive = True
            if self.use_saved and self.directory:
                context.window_manager.invoke_props_dialog(self, confirm_text="Export")
            else:
                context.window_manager.fileselect_add(self)
            return {"RUNNING_MODAL"}
        return {"CANCELLED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.path_resolve("layout")  # `self.layout` is the property of that name
        draw_options(layout, self.properties)
        box = layout.box().column(align=True)
        try:
            options = options_of(self.properties)
            if not self._estimated or self._estimated[0] != options:
                ground = ground_of(active_root(context))
                self._estimated = options, estimate(ground, options).lines()
            lines = self._estimated[1]
        except KarstError as error:
            box.alert, lines = True, textwrap.wrap(str(error), 34)
        for line in lines:
            box.label(text=line)

    def execute(self, context: Any) -> set[Any]:
        with self.reporting():
            context.view_layer.update()
            catch_up()
            options = options_of(self.properties, self.shard)
            self._job = Job(ground_of(active_root(context)), options, directory_of(self))
            self._steps = self._job.steps()
            if self._interactive:
                self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
                context.window_manager.progress_begin(0, 100)
                context.window_manager.modal_handler_add(self)
                return {"RUNNING_MODAL"}
            for _ in self._steps:
                pass
            self._sum_up()
            return {"FINISHED"}
        return {"CANCELLED"}

    def modal(self, context: Any, event: bpy.types.Event) -> set[Any]:
        if event.type in _NAVIGATION:
            return {"PASS_THROUGH"}
        # Other input is held back, so that the terrain cannot change between two tiles.
        result = {"CANCELLED"}
        try:
            with self.reporting():
                if event.type == "ESC":
                    self.report({"WARNING"}, "Export cancelled. The folder is as it was")
                elif event.type != "TIMER" or self._work(context):
                    result = {"RUNNING_MODAL"}
                else:
                    self._sum_up()
                    result = {"FINISHED"}
        finally:
            if result != {"RUNNING_MODAL"}:
                self.cancel(context)
        return result

    def cancel(self, context: Any) -> None:
        if hasattr(self, "_timer"):  # Closing the dialog calls this too.
            self._steps.close()
            context.window_manager.event_timer_remove(self._timer)
            context.window_manager.progress_end()
            if context.workspace:
                context.workspace.status_text_set(None)

    def _work(self, context: Any) -> bool:
        """Do one slice of the export. True if more remains."""
        deadline, outcome = time.monotonic() + _SLICE, self._job.outcome
        for _ in self._steps:
            if time.monotonic() > deadline:
                context.window_manager.progress_update(100 * outcome.done / outcome.total)
                status = f"Exporting: {outcome.done:,} of {outcome.total:,} done. Esc cancels"
                context.workspace.status_text_set(status)
                return True
        return False

    def _sum_up(self) -> None:
        self.report({"INFO"}, self._job.summary())
        for note in self._job.outcome.notes:
            self.report({"WARNING"}, note)


def _menu_item(menu: Any, context: bpy.types.Context) -> None:
    menu.layout.operator(KARST_OT_export.bl_idname, text="Karst Terrain (.glb, .fbx, .obj)")


classes = (KARST_OT_export,)
menus = (("TOPBAR_MT_file_export", _menu_item),)
