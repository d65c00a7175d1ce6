"""Convert a mesh from the terrain's voxels to the metres, colours and weights that go in a file."""

import numpy as np

from ...core.arrays import Floats
from ...core.lattice import UNIT
from ...core.materials.ground_points import GroundPoints
from ...core.materials.sky_view import sky_view
from ...core.materials.weights import first_four
from ...core.tiles.chain import LodMesh
from .engines.preset import EnginePreset
from .formats import COLORS, MeshFormat, weight_maps
from .scratch_scene import ExportMesh
from .snapshot import TerrainSnapshot
from .stock_materials import STRONGEST

# Beyond this many voxels from the origin, float32 would merge vertices that lie close together.
FARTHEST_BAKED = 16_384


def file_origin(terrain: TerrainSnapshot, engine: EnginePreset, file_format: MeshFormat) -> Floats:
    """Return the point of the world, in metres, that is (0, 0, 0) in the mesh files.

    It is the world's own origin, except where a distant root's location would be added to float32
    vertices. Then it is the root.
    """
    location = terrain.matrix[:3, 3]
    is_baked = file_format.bakes_location or engine.bakes_location
    is_far = np.abs(location).max() > FARTHEST_BAKED * terrain.voxel
    return location if is_baked and is_far else np.zeros(3)


def export_mesh_of(
    lod: LodMesh, terrain: TerrainSnapshot, engine: EnginePreset, file_format: MeshFormat
) -> ExportMesh:
    """Return the mesh with the root's rotation and scale in its vertices, but not its location.

    All tiles then have one transform, so equal vertices stay equal in any engine, and a terrain far
    from the origin loses no precision.
    """
    turn = terrain.matrix[:3, :3]
    positions = lod.points.astype(np.float32) * np.float32(terrain.local_voxel)
    normals, triangles = lod.normals, lod.triangles
    if not np.array_equal(turn, np.eye(3)):
        positions = _times(positions, turn.T)
        normals = _times(normals, np.linalg.inv(turn))
        normals /= np.sqrt(_times(normals * normals, np.ones((3, 1))))
        triangles = triangles[:, ::-1] if np.linalg.det(turn) < 0 else triangles
    return ExportMesh(positions, normals, triangles, _attributes(lod, terrain, engine, file_format))


def _attributes(
    lod: LodMesh, terrain: TerrainSnapshot, engine: EnginePreset, file_format: MeshFormat
) -> dict[str, Floats]:
    """Return the colours, the weights and the sky. docs/export.md has a table of them."""
    field, strata = terrain.field, terrain.rule.geology.strata
    ground = GroundPoints(field, np.rint(lod.points * UNIT).astype(np.int32), lod.normals)
    sky = sky_view(ground)[:, None]
    first = first_four(lod.weights)
    more = _in_fours(lod.weights[:, 4:])
    bedding = strata.bedding(*ground.position)[:, None] * np.float32(1 / strata.period)
    sky = np.hstack((sky, bedding))
    if engine.format is None:
        palette = np.array([(*material.color, 1) for material in terrain.materials])
        colours = np.minimum(_times(lod.weights, palette), 1)
        return {COLORS: colours} | file_format.pack_weights(first, more, sky)
    world = field.lattice.rect
    from_above = {"UVMap": (lod.points[:, :2] - world[:2]) / (world[2] - world[0])}
    if engine.format == "FBX":  # These engines get stock materials.
        strongest = {STRONGEST: lod.weights.argmax(axis=1)[:, None].astype(np.float32)}
        return {COLORS: first} | strongest | from_above | {"Sky": sky} | weight_maps(more)
    # Godot keeps the second UV map for lightmaps, and its shader reads all three maps of weights.
    more = more and [*more, *[np.zeros_like(first)] * (3 - len(more))]
    return {COLORS: first} | {"Sky": sky} | (from_above if more else {}) | weight_maps(more)


def _in_fours(weights: Floats) -> list[Floats]:
    padded = np.pad(weights, ((0, 0), (0, -weights.shape[1] % 4)))
    return [padded[:, start : start + 4] for start in range(0, padded.shape[1], 4)]


def _times(rows: Floats, matrix: Floats) -> Floats:
    """Return `rows @ matrix` in float32. A row gives the same bits wherever it is in the batch.

    NumPy's own product does not promise that, and a border's vertices must match in two tiles.
    """
    factors = matrix.astype(np.float32)
    product = factors[0, :, None] * rows[:, 0]
    for index in range(1, len(factors)):
        product += factors[index, :, None] * rows[:, index]
    return product.T
