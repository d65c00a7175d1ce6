"""The way in to batching, which decides what each of a terrain's objects shows.

Blender's time to update a scene grows with the number of objects, and its time to take a mesh
grows with the triangles. So distant chunks share an object (`grouping`), and a tall chunk under
the brush is spread over up to three (`storeys`).
"""

from ..lattice import EVERYWHERE
from .chunk import Chunk
from .grouping import Grouping
from .model import Model
from .storeys import Piece, Storeys


class Batching:
    """Divides a model's triangles into pieces, one for each object. Only `update` changes them."""

    def __init__(self, model: Model) -> None:
        self._grouping = Grouping(model)
        self._storeys = Storeys(model)

    def update(self, *, gradually: bool = False, whole_chunks: bool = False) -> set[Piece]:
        """Take in the model's changes, and return the pieces that came, went or changed.

        With `gradually`, a call regroups at most one node, and none if it has chunks to take in,
        so that it fits in a timer's tick. Call it again until `settled`. With `whole_chunks`, no
        storey of a changed chunk is spared, since a debug colour can depend on all of a chunk.
        """
        chunks_changed = self._grouping.take_in_changes()
        if not gradually:
            while self._grouping.regroup_one():
                pass
        elif not chunks_changed:
            self._grouping.regroup_one()
        changes = self._grouping.take_changed()
        return self._storeys.update(dict.fromkeys(changes, EVERYWHERE) if whole_chunks else changes)

    @property
    def settled(self) -> bool:
        """Whether there is nothing left to regroup."""
        return self._grouping.settled

    def __contains__(self, piece: Piece) -> bool:
        return piece[0] in self._grouping.members and piece in self._storeys.pieces(piece[0])

    def pieces(self) -> set[Piece]:
        return {piece for group in self._grouping.members for piece in self._storeys.pieces(group)}

    def is_whole(self, piece: Piece) -> bool:
        """Tell whether a piece has all the triangles of its chunks, and is not just a storey."""
        return self._storeys.pieces(piece[0]) == {piece}

    def chunks(self, piece: Piece) -> list[Chunk]:
        """Return the chunks of a piece, each with only the triangles that are in the piece."""
        group, storey = piece
        return [self._storeys.part(node, storey) for node in sorted(self._grouping.members[group])]
