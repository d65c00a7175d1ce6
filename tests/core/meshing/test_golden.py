"""A second export keeps the tiles whose inputs are unchanged, so a new output needs a new REVISION.

The world is made with exactly rounded arithmetic alone, and the digests round their floats, so
that they are the same on every platform.
"""

import hashlib

import numpy as np

from terrain_addon.core.box import Box
from terrain_addon.core.edits.channels import GROUND_PAINT, LIFT, OPAQUE, WALL_PAINT
from terrain_addon.core.materials.rule import Rule
from terrain_addon.core.materials.weights import layer_weights
from terrain_addon.core.meshing.mesher import mesh_region
from terrain_addon.core.meshing.surface import SEAM, join
from terrain_addon.core.revision import REVISION
from terrain_addon.core.sources.landscape import Landscape
from terrain_addon.core.sources.noise import uniform
from worlds import make_model, overwrite

# When the output changes, raise REVISION and add a row. Never change a row. A revision that was
# raised for another reason needs none, since it is held to the last row.
GOLDEN = {2: ("1b8602ad4389f3ef", "d3c7b071f3f4d9b4")}


def noise_over(box, limit):
    return np.floor(uniform(int(np.prod(box.shape)), 1) * limit).reshape(box.shape)


def golden_world():
    """Every mesher, with random rock across transition faces, a lift, paint and a cut rim."""
    model = make_model((420, 300), Landscape(seed=3, scale=200.0, height=70.0), ring_size=0.5)
    field, edits = model.field, model.field.edits
    for box in (Box(-6, -6, -8, 6, 6, 8), Box(58, -6, -30, 70, 6, 30), Box(150, 9, 0, 160, 19, 40)):
        overwrite(field, box, noise_over(box, 600) - 300)
    flat, tall = Box.over((-40, -9, 9, 9)), Box(-9, -9, -9, 0, 9, 9)
    for channel, box, limit in (
        (LIFT, flat, 500),
        (GROUND_PAINT[1], flat, OPAQUE),
        (WALL_PAINT[2], tall, OPAQUE),
    ):
        edits.write(edits.brush_layer(), channel, box, noise_over(box, limit))
    model.settle()
    return model


def digest(*columns):
    """Of rows of whole numbers, in any order."""
    rows = np.column_stack(columns).astype("<i4")
    return hashlib.sha256(rows[np.lexsort(rows.T)].tobytes()).hexdigest()[:16]


def test_the_meshes_and_weights_change_only_with_the_revision():
    model = golden_world()
    kinds = {(c.spec.mode, bool((c.surface.roles & SEAM).any())) for c in model.chunks.values()}
    assert len(kinds) == 4
    whole = join([model.surface(), mesh_region(model.field, -45, -20, 80, 20)])
    corners = np.column_stack((whole.points, np.rint(whole.normals * 1024)))[whole.triangles]
    weights = layer_weights(model.field, whole, Rule(snow_line=20.0, shore_line=-10.0))
    found = digest(corners.reshape(-1, 18)), digest(whole.points, np.rint(weights * 255))
    assert found == GOLDEN[max(revision for revision in GOLDEN if revision <= REVISION)]
