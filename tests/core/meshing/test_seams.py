"""No seam, ever: the chunks together are one closed, consistently wound surface."""

import numpy as np
import pytest

from terrain_addon.core.box import Box
from terrain_addon.core.display.model import rim_of
from terrain_addon.core.field.field import Field
from terrain_addon.core.lattice import FACES, UNIT
from terrain_addon.core.meshing.check import find_faults
from terrain_addon.core.meshing.mesher import mesh_chunks, mesh_region, region_specs
from terrain_addon.core.meshing.surface import SEAM, join
from terrain_addon.core.policy.settings import Pin
from terrain_addon.core.sculpt.stroke import sweep
from terrain_addon.core.sources.landscape import Landscape
from worlds import Shaped, assert_sound, ground, look, make_model, overwrite, scramble

ROUGH = Landscape(scale=150.0, height=70.0)


def borders(model):
    """The kinds of border in a model, as (mode, the neighbour's mode, neighbour is finer)."""
    styles = model.layout.styles
    return {
        (styles[node].mode, styles[other].mode, other[0] < node[0])
        for node in styles
        for face in FACES
        for other in model.layout.across(node, face)
        if other
    }


def checkerboard(cells):
    """Pins that give LOD 0 to alternate squares of 64 voxels."""
    return tuple(
        Pin((64 * x, 64 * y, 64 * x + 64, 64 * y + 64), 0)
        for x in cells
        for y in cells
        if (x + y) % 2 == 0
    )


@pytest.mark.parametrize("seed", range(16))
def test_random_terrains_edits_and_views(seed):
    rng = np.random.default_rng(seed)
    voxel = float(rng.choice([0.1, 0.3, 1.0, 2.5]))
    size = rng.integers(70, 600, 2) * voxel
    source = Landscape(seed=seed % 2, scale=200 * voxel, height=rng.uniform(5, 200) * voxel)
    corner = rng.integers(-100, 60, 2)
    pins = (Pin((*corner, *(corner + 40)), int(rng.integers(3))),) if seed % 3 == 0 else ()
    settings = {"ring_size": rng.uniform(0.5, 2), "edit_lod": seed % 4, "pins": pins}
    model = make_model(tuple(size), source, voxel, **settings)
    for _ in range(3):
        start = ground(model.field, *(rng.uniform(-0.5, 0.5, 2) * size))
        path = start + np.cumsum(rng.normal(0, 15 * voxel, (3, 3)), axis=0)
        sweep(model.field, [start, *path], rng.uniform(1, 7) * voxel, add=rng.random() < 0.3)
        look(model, rng.uniform(-0.7, 0.7, 2) * size / voxel)
        assert_sound(model)


def test_caves_cross_every_kind_of_border():
    model = make_model(1024, ROUGH, edit_lod=2, ring_size=1, pins=(Pin((260, 130, 300, 170), 0),))
    sweep(model.field, [ground(model.field, x, x / 4) - (0, 0, 3) for x in range(-60, 400, 20)], 5)
    look(model, (0, 0))
    modes = ("MC", "HM")
    assert borders(model) == {(a, b, finer) for a in modes for b in modes for finer in (0, 1)}
    assert_sound(model)


@pytest.mark.parametrize("extremes", [False, True])
@pytest.mark.parametrize("size", [200, 130, 134])
def test_dense_edits_on_a_checkerboard_of_lods(size, extremes):
    model = make_model(size, eye=(9000, 0), pins=checkerboard(range(-2, 2)))
    rng = np.random.default_rng(size)
    for line in (-64, 0, 64):
        scramble(model.field, Box(line - 3, -102, -3, line + 4, 103, 4), rng, extremes)
        scramble(model.field, Box(-102, line - 3, -3, 103, line + 4, 4), rng, extremes)
        for other in (-64, 0, 64):  # tall, since the corners have the most ways to go wrong
            box = Box(line - 3, other - 3, -60, line + 4, other + 4, 60)
            scramble(model.field, box, rng, extremes)
    model.settle()
    assert any(chunk.spec.finer == 0b1111 for chunk in model.chunks.values())
    assert_sound(model)


@pytest.mark.parametrize("lod", [1, 2, 3])
@pytest.mark.parametrize("fine", [[(0, 0)], [(0, 0), (-1, 0)], [(0, 0), (-1, 0), (0, -1)]])
def test_dense_edits_where_four_chunks_meet(lod, fine):
    side = 32 << lod
    pins = [Pin((x * side, y * side, (x + 1) * side, (y + 1) * side), lod - 1) for x, y in fine]
    model = make_model(2 * side - 6, eye=(1e5, 0), edit_lod=lod, pins=(*pins, *roots_at(lod)))
    reach = 2 << lod
    box = Box(-reach, -reach, -10 * reach, reach + 1, reach + 1, 10 * reach)
    scramble(model.field, box, np.random.default_rng(lod), extremes=lod == 2)
    model.settle()
    assert {node[0] for node in model.chunks} == {lod, lod - 1}
    assert_sound(model)


def roots_at(lod):
    return (Pin((-999, -999, 999, 999), lod),)


def test_every_regular_case():
    model = make_model(64)
    values = np.full((2, 48, 48), UNIT, np.float32)
    for case in range(256):
        y, x = (3 * n for n in divmod(case, 16))
        rock = (case >> np.arange(8) & 1).reshape(2, 2, 2)
        values[:, y : y + 2, x : x + 2] = np.where(rock, -100, 100)
    overwrite(model.field, Box(-24, -24, 5, 24, 24, 7), values)
    model.settle()
    assert_sound(model)


@pytest.mark.parametrize("along", [0, 30, 62], ids=["pinned end", "middle", "mitred end"])
@pytest.mark.parametrize("turned", [False, True])
def test_every_transition_case(along, turned):
    pins = (Pin((-64, 0, 0, 64), 0), Pin((0, 64, 64, 128), 0))
    values = np.full((512, 4, 3, 1), UNIT, np.float32)
    rock = (np.arange(512)[:, None] >> np.arange(9) & 1).reshape(512, 3, 3, 1)
    values[:, :3] = np.where(rock, -100, 100)
    box, values = Box(0, along, 8, 1, along + 3, 8 + 2048), values.reshape(2048, 3, 1)
    if turned:
        pins = tuple(Pin((p.rect[1], p.rect[0], p.rect[3], p.rect[2]), 0) for p in pins)
        box, values = Box(along, 0, 8, along + 3, 1, 8 + 2048), values.swapaxes(1, 2)
    model = make_model(140, eye=(9000, 0), pins=pins)
    overwrite(model.field, box, values)
    model.settle()
    assert (model.chunks[1, 0, 0].surface.roles & SEAM).sum() > 512 * 4
    assert_sound(model)


@pytest.mark.parametrize("height", [0.0, 1e-7, -1e-7, 16.0, 1 / 256])
def test_ground_on_the_lattice(height):
    model = make_model(512, Shaped(lambda x, y: height))
    assert np.abs(model.surface().positions(1)[:, 2] - height).max() <= 1 / 256 + 1e-6
    sweep(model.field, [(-200, 0, 0), (200, 0, 0)], 4)
    model.settle()
    assert_sound(model)


def test_slopes_through_the_lattice_corners():
    assert_sound(make_model(512, Shaped(lambda x, y: x + 2 * y)))


@pytest.mark.parametrize("lean", [0.0, 0.3])
def test_a_1000_metre_cliff_across_an_mc_and_hm_border(lean):
    cliff = Shaped(lambda x, y: np.where(y + lean * x > 0.5, 1000.0, 0.0))
    model = make_model(320, cliff, ring_size=0.5, eye=(10, 10))
    assert ("HM", "MC", True) in borders(model)
    assert_sound(model)


def test_the_same_cave_anywhere_in_the_largest_world():
    shapes = []
    for place in (0, -12_288, 32_768 - 32):
        model = make_model(65_536 * 0.3, voxel_size=0.3, eye=(place, place), ring_size=0.5)
        origin = np.array([place, place, 0])
        sweep(model.field, (origin + np.array([(-9, -4, 1), (8, 5, -7)])) * 0.3, 1.2)
        model.settle()
        assert_sound(model)
        cave = mesh_region(model.field, place - 20, place - 20, place + 20, place + 20)
        shapes.append(cave.points - origin * UNIT)
    assert np.array_equal(shapes[0], shapes[1]) and np.array_equal(shapes[0], shapes[2])


def test_closed_after_every_step_across_ring_borders():
    model = make_model(600, ROUGH, ring_size=1)
    sweep(model.field, [ground(model.field, 100, 20), ground(model.field, 160, 40)], 4)
    model.settle()
    steps = 0
    for x in (40, 90, 150):
        model.aim(((float(x), x / 3),))
        for _ in range(9):  # the view moves on before the meshes have caught up
            if not model.layout.settled:
                before = model.rebuilt
                model.step()
                steps += 1
                assert model.rebuilt - before <= 12
                assert_sound(model)
    assert steps > 15


def test_regions_are_closed_against_each_other():
    model = make_model(150, ROUGH)
    sweep(model.field, [ground(model.field, -30, 8), ground(model.field, 10, 20)], 4)
    field = Field(model.field.lattice, ROUGH, model.field.edits)
    cuts = (-90, -33, 0, 1, 45, 90)
    spans = list(zip(cuts, cuts[1:], strict=False))
    whole = join([mesh_region(field, x0, y0, x1, y1) for x0, x1 in spans for y0, y1 in spans])
    assert not find_faults(whole.positions(1), whole.normals, whole.triangles, rim_of(field))


@pytest.mark.parametrize("rect", [(-70, -75, 41, -32), (-64, -64, 0, 0), (-50, -9, 64, 40)])
def test_a_region_has_the_triangles_of_its_chunks_and_each_vertex_once(rect):
    """The first is open ground, the second lies beside a cave, and the third has the cave in it."""
    field = make_model(150, ROUGH).field
    sweep(field, [ground(field, -30, 12), ground(field, 10, 20)], 4)
    region, chunks = mesh_region(field, *rect), mesh_chunks(field, region_specs(field, rect))
    found, expected = (
        np.unique(np.hstack((each.points, each.normals))[each.triangles], axis=0)
        for each in (region, join(list(chunks.values())))
    )
    assert np.array_equal(found, expected) and len(found) == len(region.triangles)
    assert len(np.unique(region.points, axis=0)) == len(region.points)
