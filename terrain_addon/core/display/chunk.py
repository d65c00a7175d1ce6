"""A chunk, and the kind that an opened file already shows."""

from collections.abc import Iterable
from functools import cached_property

from ..field.field import Field
from ..meshing.mesher import mesh_chunks
from ..meshing.spec import ChunkSpec
from ..meshing.surface import Surface


class Chunk:
    """A chunk is a spec, and the surface that was meshed from it."""

    is_meshed = True

    def __init__(self, spec: ChunkSpec, surface: Surface) -> None:
        self.spec, self.surface = spec, surface
        self.triangle_count = len(surface.triangles)


class SavedChunk(Chunk):
    """A saved chunk is in one of the file's meshes, so it is meshed only when its surface is read.

    An edit that reaches it replaces it, so its field is always the one that it was saved with.
    """

    def __init__(self, field: Field, spec: ChunkSpec, triangle_count: int) -> None:
        self._field, self.spec, self.triangle_count = field, spec, triangle_count
        self.is_meshed = False

    @cached_property
    def surface(self) -> Surface:  # type: ignore[override]
        mesh_together(self._field, [self])
        return self.surface


def mesh_together(field: Field, chunks: Iterable[Chunk]) -> None:
    """Give saved chunks their surfaces in one call, which is quicker than reading each."""
    if lacking := [chunk for chunk in chunks if not chunk.is_meshed]:
        surfaces = mesh_chunks(field, [chunk.spec for chunk in lacking])
        for chunk in lacking:
            chunk.surface, chunk.is_meshed = surfaces[chunk.spec.node], True
