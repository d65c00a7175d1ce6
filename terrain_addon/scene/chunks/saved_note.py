"""The note that lets an opened file keep its meshes, its plan and its earthworks' courses.

The note is saved in the store, with hashes of all that they depend on. It is only a convenience,
so one that is outdated or damaged is passed over.
"""

import hashlib
import io
import json
import zlib
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple
from zipfile import BadZipFile

import bpy
import numpy as np

from ...core.arrays import Array
from ...core.earthworks.earthwork import Course
from ...core.meshing.spec import ChunkSpec
from ...core.revision import REVISION
from ..roots import settings_of
from ..storage.byte_arrays import bytes_of, put_bytes
from ..storage.store import writable_store
from .look import Look

_KEY = "shown"  # in the store


class SavedNote(NamedTuple):
    """A note says what a terrain's meshes showed when it was saved."""

    ground: str  # see `ground_digest`
    look: str  # see `look_digest`
    meshes: Mapping[str, Mapping[str, int]]  # by a mesh's digest and a `spec_digest`: triangles
    measurements: Mapping[str, Array]  # what the policy had measured
    courses: Mapping[str, Course]  # by the digests of their shapes


def ground_digest(root: bpy.types.Object, source: object) -> str:
    """Hash what the surfaces and the measurements depend on. `source` is the `source_key`."""
    return _digest((REVISION, source, settings_of(root).store["revision"]))


def look_digest(look: Look) -> str:
    """Hash what else the meshes' weights and colours depend on."""
    return _digest((look.scheme, look.parts, look.rule, look.palette, look.has_strata))


def spec_digest(spec: ChunkSpec) -> str:
    return _digest(spec)


def write_note(root: bpy.types.Object, note: SavedNote | None) -> None:
    store = writable_store(root)
    store.pop(_KEY, None)
    if note:
        groups = {key: course.as_arrays() for key, course in note.courses.items()}
        groups["measured"], data = dict(note.measurements), io.BytesIO()
        arrays = {f"{key}/{name}": a for key, group in groups.items() for name, a in group.items()}
        arrays["text"] = np.array(json.dumps(note[:3]).encode())
        np.savez_compressed(data, **arrays)  # type: ignore[arg-type]
        put_bytes(store, _KEY, data.getvalue())


def read_note(root: bpy.types.Object, source: object) -> SavedNote | None:
    """Return the store's note, if it is about the ground as that is now."""
    try:
        arrays = dict(np.load(io.BytesIO(bytes_of(settings_of(root).store[_KEY]))))
        ground, look, meshes = json.loads(arrays.pop("text").item())
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError, zlib.error):
        return None
    if ground != ground_digest(root, source):
        return None
    groups: dict[str, dict[str, Array]] = defaultdict(dict)
    for path, array in arrays.items():
        key, name = path.split("/")
        groups[key][name] = array
    measured = groups.pop("measured")
    courses = {key: Course.from_arrays(group) for key, group in groups.items()}
    return SavedNote(ground, look, meshes, measured, courses)


def _digest(facts: object) -> str:
    return hashlib.blake2b(repr(facts).encode(), digest_size=8).hexdigest()
