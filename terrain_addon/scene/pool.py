"""Showing a model's chunks in a pool of objects under the root.

Undo, and the user, can change these objects at any time. So no reference to them is kept: each
update starts from what is in the scene, and tells by the stamps what is still right.
"""

from typing import Any

import bpy

from ..core.grouping import Grouping, groups_to_expect
from ..core.lattice import Node
from ..core.model import Model
from . import chunk_objects as pooled
from .changes import held
from .chunk_objects import STAMP, mesh_of
from .debug_colours import is_debug_material
from .look import Look, look_of, slots_for, write_chunks
from .roots import settings_of
from .store import new_token

_GROWTH = 16
_DRESSED = "karst_material"  # on a pooled mesh: the material that Karst last gave it


class Pool:
    """Remembers which stamp each group of chunks should have."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.grouping = Grouping(model)
        self.stamps: dict[Node, str] = {}
        self.look: Look | None = None
        self.filled = 0  # meshes so far
        self.reserve = groups_to_expect(model)

    def open(self, root: bpy.types.Object, *, plain: bool, audit: bool = False) -> "Update":
        """With `audit`, also read every mesh to find changes that the user made."""
        return Update(self, root, plain, audit)


class Update:
    """One visit to the scene. It is valid until control returns to Blender."""

    def __init__(self, pool: Pool, root: bpy.types.Object, plain: bool, audit: bool) -> None:
        self._pool, self._root, self._plain = pool, root, plain
        self._showing: dict[Node, bpy.types.Object] = {}
        self._outdated: list[bpy.types.Object] = []
        self._spare: list[bpy.types.Object] = []
        groups = {stamp: group for group, stamp in pool.stamps.items()}
        objects = pooled.chunk_objects(root)
        self.blocked = pooled.in_use(objects)
        if self.blocked:
            return
        for obj in objects:
            mesh = mesh_of(obj)
            stamp = mesh.get(STAMP)
            group = groups.get(stamp)
            if group in self._showing:  # the user duplicated a chunk: the newer one is theirs
                first, copy = sorted((obj, self._showing[group]), key=lambda o: o.session_uid)
                pooled.release(copy)
                self._showing[group] = first
            elif audit and pooled.was_changed(mesh):
                pooled.rescue(obj)
            elif group:
                self._showing[group] = obj
            else:
                (self._outdated if stamp else self._spare).append(obj)
        self._missing = pool.stamps.keys() - self._showing.keys()
        self._count = len(objects)
        if audit:
            self.tidy()

    def tidy(self) -> None:
        """Put back any object that was moved, and take on a material that one was given."""
        objects = [*self._showing.values(), *self._outdated, *self._spare]
        for obj in filter(pooled.is_displaced, objects):
            pooled.put_back(obj)
        self._adopt_material([*self._showing.values(), *self._outdated])

    def flush(self) -> None:
        """Make the meshes show the model's chunks."""
        pool = self._pool
        pool.grouping.absorb()
        members = pool.grouping.members
        changed = pool.grouping.take_changed() | self._missing
        replaced = [self._showing[group] for group in changed if group in self._showing]
        self._adopt_material(replaced + self._outdated)
        look = look_of(self._root, plain=self._plain)
        if look != pool.look:
            changed |= members.keys()
        if not (changed or self._outdated):
            return
        # Should anything below fail, the next update finds these groups missing.
        pool.stamps.update(dict.fromkeys(changed, ""))
        pool.look, self._missing = look, set()
        self._outdated += [self._showing.pop(g) for g in sorted(changed) if g in self._showing]
        free = [obj for obj in self._outdated if self._reclaim(obj)]
        self._outdated = []
        wanted = sorted(changed & members.keys())
        short = len(wanted) - len(free) - len(self._spare)
        if short > 0:
            count = max(short + _GROWTH * (self._count >= pool.reserve), pool.reserve - self._count)
            self._spare[:0] = reversed(pooled.new_chunk_objects(self._root, count))
            self._count += count
        slots = slots_for(self._root, look)
        for group in wanted:
            obj = self._showing[group] = free.pop(0) if free else self._spare.pop()
            mesh = _own_mesh(obj)
            chunks = [pool.model.chunks[node] for node in sorted(members[group])]
            checksum = write_chunks(mesh, pool.model, chunks, look)
            mesh[STAMP] = pool.stamps[group] = f"{new_token()}:{checksum}"
            _dress(obj, slots)
        for obj in free:
            mesh = _own_mesh(obj)
            mesh.clear_geometry()
            del mesh[STAMP]
        for group in changed - members.keys():
            del pool.stamps[group]
        self._spare += free
        pool.filled += len(wanted)

    def _reclaim(self, obj: bpy.types.Object) -> bool:
        if pooled.was_changed(mesh_of(obj)):
            pooled.rescue(obj)
            return False
        return True

    def _adopt_material(self, objects: list[bpy.types.Object]) -> None:
        """A material that the user gave to a chunk becomes the whole terrain's."""
        for obj in objects:
            ours = mesh_of(obj).get(_DRESSED)
            for slot in obj.material_slots:
                given = slot.material
                if given and given != ours and not is_debug_material(given):
                    with held():
                        settings_of(self._root).material = given
                    self._pool.look = None
                    return


def _own_mesh(obj: bpy.types.Object) -> Any:
    """The object's mesh, first copied if another object shares it, as after Alt+D."""
    if mesh_of(obj).users > 1:
        obj.data = mesh_of(obj).copy()
    return obj.data


def _dress(obj: bpy.types.Object, slots: list[bpy.types.Material | None]) -> None:
    if [slot.material for slot in obj.material_slots] != slots:
        materials = mesh_of(obj).materials
        while len(materials) > len(slots):
            materials.pop()
        while len(materials) < len(slots):
            materials.append(None)
        for slot, material in zip(obj.material_slots, slots, strict=True):
            slot.link, slot.material = "DATA", material
    if mesh_of(obj).get(_DRESSED) != slots[0]:
        mesh_of(obj)[_DRESSED] = slots[0]
