"""What the Heightmap layout makes of each tile: its patch, and its block of every map."""

import dataclasses

import numpy as np

from ....core.arrays import Array
from ....core.erosion.eroded_land import MAP_NAMES
from ....core.lattice import UNIT, Rect
from ....core.materials.ground_points import GroundPoints
from ....core.materials.weights import layer_weights
from ....core.meshing.surface import EMPTY
from ....core.meshing.vertices import ground_grids
from ....core.tiles.chain import build_patch_chain
from ....core.tiles.grid import tiles_in
from ....core.tiles.patches import SplitSurface, edited_chunks, relief, surroundings
from ..export_mesh import export_mesh_of
from ..manifest import describe_bounds
from ..scratch_scene import ExportNode, joined
from .tile_part import NO_FILE, PartSteps, TilePart
from .tile_parts import GroundPart

EROSION_MAPS = MAP_NAMES[1:]
_PIECE = 256  # voxels that are sampled at once, which bounds the memory


class PatchPart(GroundPart):
    def fingerprint(self, box: Rect) -> str | None:
        if not edited_chunks(self.terrain.field, box):
            return None
        step = self.job.findings["step"]
        return repr((step, self.tiling.area, self.terrain.fingerprint(surroundings(box))))

    def effort(self, box: Rect) -> int:
        return self.cave_effort(box)

    def build(self, name: str, box: Rect) -> PartSteps:
        job, step = self.job, self.job.findings["step"]
        split = SplitSurface(self.terrain.field, box)
        yield
        patch, room, shared = split.patch(step)
        if not len(patch.triangles):
            return NO_FILE
        whole, tolerance = self.terrain.lod_mesh_of(patch), self.tiling.tolerance
        count, is_solid = job.options.lods, job.options.collision
        lods = yield from build_patch_chain(whole, box, room, shared, tolerance, count, is_solid)
        meshes, keys = self.converted(name, lods)
        ground, heights = split.skirt(step, self.tiling.area)
        skirts = []
        if len(heights):  # It is shaded as the ground above it, not as rock at its own depth.
            lod = self.terrain.lod_mesh_of(ground)
            points = np.column_stack((lod.points[:, :2], heights / UNIT)).astype(np.float32)
            lod = dataclasses.replace(lod, points=points)
            skirt = export_mesh_of(lod, self.terrain, job.engine, job.format)
            if job.engine.heightmap.skirt_in_lods:
                meshes = [joined([mesh, skirt]) for mesh in meshes]
                for mesh, described in zip(meshes, keys["lods"], strict=True):
                    described.update(triangles=len(mesh.triangles), vertices=len(mesh.positions))
                keys |= describe_bounds(meshes, self.terrain)
            else:
                keys["skirt"] = f"{name}_skirt"
                skirts = [ExportNode(keys["skirt"], skirt)]
        nodes = job.engine.nodes(name, meshes, job.options.collision) + skirts
        return keys | {"sha256": job.write_mesh_file(self.file(name), nodes)}


class MapsPart(TilePart):
    """A tile's block of each map is kept in the folder, for the next export and for other shards.

    Blocks are [y, x], south row first. "heights" is int32 UNITs, and "holes" has a value a cell.
    """

    kind = "maps"

    def file(self, name: str) -> str:
        return f"karst_cache/{name}.npz"

    def fingerprint(self, box: Rect) -> str:
        return repr((self.job.options.erosion_maps, self.terrain.fingerprint(surroundings(box))))

    def effort(self, box: Rect) -> int:
        return (box[2] - box[0]) * (box[3] - box[1]) // 3

    def build(self, name: str, box: Rect) -> PartSteps:
        width, depth = box[2] - box[0], box[3] - box[1]
        blocks = {"holes": np.zeros((depth, width), bool)}
        for piece in tiles_in(box, _PIECE, box):
            x, y = piece.box[0] - box[0], piece.box[1] - box[1]
            for key, values in self._sample(piece.box).items():
                if key not in blocks:
                    blocks[key] = np.zeros((depth + 1, width + 1), values.dtype)
                blocks[key][y : y + values.shape[0], x : x + values.shape[1]] = values
            yield
        file = self.file(name)
        np.savez_compressed(self.job.folder.staging_path(file), **blocks)  # type: ignore[arg-type]
        return {
            "relief": list(relief(self.terrain.field, box)),
            "sha256": self.job.folder.stage(file),
        }

    def _sample(self, box: Rect) -> dict[str, Array]:
        field, rule = self.terrain.field, self.terrain.rule
        y, x = np.mgrid[box[1] : box[3] + 1, box[0] : box[2] + 1].astype(np.int32)
        points, normals = ground_grids(field, x[None], y[None])
        holes = {}
        if edited_chunks(field, box):
            split = SplitSurface(field, box)
            top = split.top[split.samples(box)].ravel()
            points[top >= 0] = split.surface.points[top[top >= 0]]
            normals[top >= 0] = split.surface.normals[top[top >= 0]]
            holes["holes"] = split.holes[split.cells(box)]
        weights = layer_weights(field, EMPTY._replace(points=points, normals=normals), rule)
        # The running sum is rounded, so that the bytes of a sample add up to exactly 255.
        totals = np.rint(np.cumsum(weights, axis=1) * 255).astype(np.uint8)
        shares = np.diff(totals, axis=1, prepend=np.uint8(0))
        maps = {"heights": points[:, 2]}
        maps |= {f"material{index}": share for index, share in enumerate(shares.T)}
        if self.job.options.erosion_maps:
            ground = GroundPoints(field, points, normals, rule.geology)
            for key in EROSION_MAPS:
                maps[key] = np.rint(ground.erosion_map(key) * 255).astype(np.uint8)
        return {key: values.reshape(x.shape) for key, values in maps.items()} | holes
