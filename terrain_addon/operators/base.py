"""What all of Karst's operators share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from mathutils import Vector

from ..core.errors import KarstError
from ..scene.layers.tracking import up_to_date
from ..scene.units import scale_defaults


class KarstOperator(bpy.types.Operator):
    """Subclasses define `run`. A KarstError cancels the operator with its message."""

    defaulted = frozenset[str]()  # the lengths that were left out, which `scale_lengths` has set

    def run(self, context: bpy.types.Context) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[Any]:
        self.scale_lengths()
        with self.reporting(), up_to_date():
            self.run(context)
            return {"FINISHED"}
        return {"CANCELLED"}

    def given(self, name: str) -> bool:
        """Tell whether a property was set, and not left to its default."""
        return bool(self.properties.is_property_set(name))

    def location_or_cursor(self: Any, context: Any) -> Vector:
        """Return the `location` in world space. Left out, it becomes the 3D cursor's."""
        if not self.given("location"):
            self.location = context.scene.cursor.location
        return Vector(self.location)

    def browse(self, context: Any) -> set[Any]:
        """Open the file browser, which runs the operator. Return this from `invoke`."""
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def scale_lengths(self) -> None:
        """Make the default lengths metres at any Unit Scale. Call it before showing a dialog."""
        self.defaulted |= scale_defaults(self.properties, skip_unsaved=True)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turn a KarstError into a report, which a script sees as a RuntimeError."""
        try:
            yield
        except KarstError as error:
            self.report({"ERROR"}, str(error))
