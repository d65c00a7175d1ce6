"""A tile's ground, and the table of the parts that go with it in every layout."""

from ....core.lattice import Rect
from ....core.tiles.chain import LodMesh, build_chain
from ..export_mesh import export_mesh_of
from ..folder import Json
from ..manifest import describe_bounds, describe_lods
from ..scratch_scene import ExportMesh
from .scatter_part import ScatterPart
from .tile_part import PartSteps, TilePart

# A brick's packed size follows the area and the roughness of its walls, as the work on them does.
_EFFORT_PER_BRICK_BYTE = 3
_EFFORT_PER_WHOLE_CELL = 10  # Without simplifying, there are that many more triangles to write.


class GroundPart(TilePart):
    def fingerprint(self, box: Rect) -> str | None:
        return self.terrain.fingerprint(box)

    def effort(self, box: Rect) -> int:
        cells = (box[2] - box[0]) * (box[3] - box[1])
        per_cell = 1 if self.tiling.tolerance else _EFFORT_PER_WHOLE_CELL
        return cells * per_cell + self.cave_effort(box)

    def cave_effort(self, box: Rect) -> int:
        bricks = self.terrain.field.bricks_over(box)
        return _EFFORT_PER_BRICK_BYTE * sum(len(brick.pack()) for brick in bricks)

    def build(self, name: str, box: Rect) -> PartSteps:
        tolerance, count = self.tiling.tolerance, self.job.options.lods
        lods = yield from build_chain(
            self.terrain.mesh, box, tolerance, count, self.job.options.collision
        )
        yield
        meshes, keys = self.converted(name, lods)
        nodes = self.job.engine.nodes(name, meshes, self.job.options.collision)
        return keys | {"sha256": self.job.write_mesh_file(self.file(name), nodes)}

    def converted(self, name: str, lods: list[LodMesh]) -> tuple[list[ExportMesh], Json]:
        """Return the LODs as a file holds them, and their keys of the manifest entry."""
        job = self.job
        meshes = [export_mesh_of(lod, job.terrain, job.engine, job.format) for lod in lods]
        keys = describe_bounds(meshes, job.terrain)
        keys["lods"] = describe_lods(name, lods, keys["radius"], job.terrain)
        return meshes, keys


TILE_PARTS: tuple[type[TilePart], ...] = (ScatterPart,)
