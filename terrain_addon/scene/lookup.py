"""Finding a few objects among thousands, without a Python loop over them at every event."""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

from .state import state


def object_uids() -> bytes:
    """Return a value that changes whenever the file's objects come, go or change their order."""
    uids: Any = np.empty(len(bpy.data.objects), np.int32)
    bpy.data.objects.foreach_get("session_uid", uids)
    return bytes(uids)


def objects_that(test: Callable[[bpy.types.Object], bool]) -> list[bpy.types.Object]:
    """Return the file's objects that pass a test, which must be a module-level function.

    The search is repeated only when `object_uids` changes. So an object that begins to pass some
    time after it was made is missed, until `forget_searches` is called.
    """
    uids = object_uids()
    searched, found = state.searches.get(test, (None, []))
    if searched != uids:
        found = [index for index, obj in enumerate(bpy.data.objects) if test(obj)]
        state.searches[test] = uids, found
    # Blender walks its list for each index, so a copy is quicker for all but a few.
    objects: Any = bpy.data.objects[:] if len(found) > 4 else bpy.data.objects
    return list(filter(test, map(objects.__getitem__, found)))


def forget_searches() -> None:
    state.searches.clear()


def is_among(obj: bpy.types.Object, objects: Any) -> bool:
    """Tell whether one of Blender's collections of objects has this one."""
    namesake = objects.get(obj.name)  # an object of another file may have the same name
    return bool(namesake) and (namesake == obj or obj in objects[:])
