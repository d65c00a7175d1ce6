"""Showing a model's chunks in a pool of objects under the root."""

from collections.abc import Mapping
from dataclasses import replace

import bpy

from ...core.display.batching import Batching
from ...core.display.grouping import groups_to_expect
from ...core.display.model import Model
from ...core.display.storeys import Piece
from ...core.earthworks.earthwork import Course
from ...core.lattice import square, touches
from ...core.materials.in_use import channels_in_use
from ..roots import settings_of
from ..shading.materials import shade_layers
from ..state import invalidate_objects, quietly
from ..storage.byte_arrays import new_token
from . import chunk_objects as pooled
from .chunk_objects import mesh_of
from .debug_colours import is_debug_material
from .look import Look, look_of, slots_for, write_chunks
from .object_index import ObjectIndex
from .saved_note import SavedNote, look_digest, spec_digest


class Pool:
    """A pool fills a root's chunk objects from a model.

    While a chunk is being edited, every method raises ChunkInUse before it changes anything.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.batching = Batching(model)
        self.index = ObjectIndex(groups_to_expect(model))
        self.look: Look | None = None
        self.filled = 0  # meshes so far
        self._owed: set[Piece] = set()  # pieces to fill, which outlast an error

    def mend(self, root: bpy.types.Object, *, audit: bool) -> None:
        """Put back any object that was moved or hidden, and adopt a material given to one."""
        objects = self.index.survey(root, audit=audit)
        for obj in filter(pooled.is_altered, objects):
            pooled.put_back(obj)
            obj.display_type = "TEXTURED"
        pooled.follow_root(root, objects)
        self._adopt_material(root, [obj for obj in objects if mesh_of(obj).vertices])

    def flush(self, root: bpy.types.Object, *, plain: bool, gradually: bool = False) -> None:
        """Make the meshes show the model's chunks. `Batching.update` explains `gradually`."""
        self.index.check(root)
        coloured = bool(self.look and self.look.scheme)
        self._owed |= self.batching.update(gradually=gradually, whole_chunks=coloured)
        self._owed |= self.index.missing()
        try:
            free = self.index.withdraw(root, self._owed)
            self._adopt_material(root, free)
            look = look_of(root, plain=plain)
            shade_layers(root, channels_in_use(self.model.field, look.rule))
            if look != self.look:
                self._owed |= self._showing_otherwise(look)
                free += self.index.withdraw(root, self._owed)
                self.look = look
            self._fill(root, look, [obj for obj in free if _reclaim(obj)])
        except BaseException:
            invalidate_objects()
            raise
        self._owed = set()

    def note(self, ground: str, courses: Mapping[str, Course]) -> SavedNote | None:
        """Return the note for a saved file, or None unless the meshes show the whole model."""
        if self._owed or not self.look or self.model.outdated or self.model.has_untaken_changes:
            return None
        digests, layout = self.index.digests, self.model.layout
        meshes = {digests[p]: self._contents(p) for p in digests if self.batching.is_whole(p)}
        measured = self.model.ground.as_arrays(layout.split | layout.styles.keys())
        return SavedNote(ground, look_digest(self.look), meshes, measured, courses)

    def keep_saved(self, root: bpy.types.Object, note: SavedNote, *, plain: bool) -> None:
        """Before the first `flush`, take over those saved meshes that already show their piece."""
        triangles = {key: n for contents in note.meshes.values() for key, n in contents.items()}
        self.model.take_saved(lambda spec: triangles.get(spec_digest(spec)))
        self.model.settle()
        if note.look != look_digest(look := look_of(root, plain=plain)):
            return
        self._owed |= self.batching.update()
        self.look, slots, saved = look, slots_for(root, look), self.index.unclaimed(root)
        self.model.weights.follow_rule(look.rule)
        by_contents = {frozenset(contents): digest for digest, contents in note.meshes.items()}
        for piece in [piece for piece in self._owed if piece in self.batching]:
            digest = by_contents.get(frozenset(self._contents(piece)), "")
            obj = saved.get(digest)
            if obj and not pooled.was_changed(obj) and _materials_of(obj) == slots:
                self.index.claim(obj, piece, digest)
                self._owed.remove(piece)

    def _contents(self, piece: Piece) -> dict[str, int]:
        """Return the number of triangles of each of a piece's chunks, by its `spec_digest`."""
        return {spec_digest(c.spec): c.triangle_count for c in self.batching.chunks(piece)}

    def _showing_otherwise(self, look: Look) -> set[Piece]:
        """Return the pieces that a new look changes. If only water has moved, they lie near it."""
        old, pieces = self.look, self.batching.pieces()
        if not old or replace(old, rule=look.rule) != look:
            return pieces
        rects = look.rule.differs_from(old.rule, self.model.field.lattice.voxel_size)
        if rects is None:
            return pieces
        return {piece for piece in pieces if any(touches(square(piece[0]), r) for r in rects)}

    def empty(self, root: bpy.types.Object) -> None:
        """Clear every mesh, after rescuing any that the user changed. `flush` fills them again."""
        self.mend(root, audit=True)
        self._owed |= set(self.index.digests)
        for obj in self.index.withdraw(root, self._owed):
            self.index.retire(obj)

    def _fill(self, root: bpy.types.Object, look: Look, free: list[bpy.types.Object]) -> None:
        wanted = sorted((piece for piece in self._owed if piece in self.batching), reverse=True)
        slots = slots_for(root, look) if wanted else []
        for piece in wanted:
            obj = free.pop() if free else self.index.take_spare(root, slots)
            pooled.set_materials(obj, slots)
            checksum = write_chunks(mesh_of(obj), self.model, self.batching.chunks(piece), look)
            self.index.assign(obj, piece, f"{new_token()}:{checksum}")
        for obj in free:
            self.index.retire(obj)
        self.filled += len(wanted)

    def _adopt_material(self, root: bpy.types.Object, objects: list[bpy.types.Object]) -> None:
        """Make a material that the user gave to a chunk the whole terrain's."""
        for obj in objects:
            ours = mesh_of(obj).get(pooled.GIVEN_MATERIAL)
            for slot in obj.material_slots:
                given = slot.material
                if given and given != ours and not is_debug_material(given):
                    with quietly():
                        settings_of(root).material = given
                    self.look = None
                    return


def _materials_of(obj: bpy.types.Object) -> pooled.Slots:
    return [slot.material for slot in obj.material_slots]


def _reclaim(obj: bpy.types.Object) -> bool:
    if pooled.was_changed(obj):
        pooled.rescue(obj)
        return False
    return True
