"""The automatic rule and paint, as the vertices of real chunks get them."""

import numpy as np
import pytest

from painting import ball, dab, flat_field, region
from terrain_addon.core.box import Box
from terrain_addon.core.edits.channels import LIFT
from terrain_addon.core.edits.stack import Edits
from terrain_addon.core.field.field import Field
from terrain_addon.core.lattice import UNIT, Lattice
from terrain_addon.core.materials.paint import ERASE
from terrain_addon.core.materials.rule import GRASS, ROCK, SNOW, SOIL, Rule
from terrain_addon.core.materials.weights import layer_weights
from terrain_addon.core.meshing.mesher import mesh_region
from terrain_addon.core.meshing.surface import distinct_rows
from terrain_addon.core.sources.landscape import Landscape
from worlds import Shaped, ground, look, make_model


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda x, y: 0.1 * x, GRASS),
        (lambda x, y: 2 * x, ROCK),
        (lambda x, y: 0 * x + 3500, SNOW),
        (lambda x, y: 3 * x + 3500, ROCK),
        (lambda x, y: 0 * x - 1100, SOIL),
    ],
)
def test_slope_and_height_choose_the_material(function, expected):
    assert region(flat_field(Shaped(function)))[1][:, expected].min() == 1


def test_no_grass_in_a_cave_whether_dug_or_built():
    field = flat_field()
    ball(field, (-12, 0, -7), 5)
    ball(field, (12, 0, 0), 10, add=True)
    ball(field, (12, 0, 3), 4.5)
    points, weights = region(field)
    for centre, radius in (((-12, 0, -7), 5), ((12, 0, 3), 4.5)):
        inside = np.linalg.norm(points - centre, axis=1) < radius + 0.2
        assert weights[inside, GRASS].max() == 0
        assert weights[inside, SOIL].max() == weights[inside, ROCK].max() == 1
    assert weights[points[:, 2] > 9.8, GRASS].min() > 0.9
    assert weights[(points[:, 0] < -4) & (points[:, 2] > -0.1), GRASS].min() == 1


def test_paint_keeps_to_its_side_of_a_thin_roof():
    field = flat_field()
    ball(field, (0, 0, -7.5), 5)
    dab(field, SNOW, (0, 0, -2.5), 20)
    points, weights = region(field)
    cave = points[:, 2] < -1
    assert weights[cave, SNOW].min() == 1 and weights[~cave, SNOW].max() == 0
    dab(field, SOIL, (0, 0, 0), 60)
    weights = region(field)[1]
    assert weights[cave, SNOW].min() == 1 and weights[~cave, SOIL].min() == 1


def test_paint_from_the_open_covers_a_pit_and_a_mound_without_a_gap():
    field = flat_field()
    ball(field, (-9, 0, 1), 7)
    ball(field, (9, 0, -1), 7, add=True)
    dab(field, SNOW, (0, 0, 0), 60)
    assert region(field)[1][:, SNOW].min() > 0.99


def test_paint_flags_no_chunk_and_erasing_leaves_nothing():
    field = flat_field()
    dab(field, ROCK, (3, 2, 0), 9, 0.5)
    points, weights = region(field)
    assert np.allclose(weights[np.hypot(*points[:, :2].T) < 4], (0.5, 0.5, 0, 0))
    assert not field.edits.bitmap
    dab(field, ERASE, (3, 2, 0), 12)
    assert not any(field.edits.brush_layer().own.values())


def test_paint_of_an_earlier_layer_is_covered_and_erased():
    field = flat_field()
    dab(field, ROCK, (0, 0, 0), 60)
    field.edits.add_layer("a tunnel")
    dab(field, SNOW, (-10, 0, 0), 6)
    dab(field, ERASE, (10, 0, 0), 6)
    points, weights = region(field)
    for x, expected in ((-10, SNOW), (0, ROCK), (10, GRASS)):
        assert weights[np.linalg.norm(points - (x, 0, 0), axis=1) < 3, expected].min() == 1


@pytest.mark.parametrize("voxel_size", [0.5, 1.0, 2.0])
def test_paint_holds_under_other_ground_and_voxels(voxel_size):
    old = flat_field()
    ball(old, (0, 0, -20), 8)
    dab(old, SNOW, (0, 0, -28), 30)
    dab(old, SOIL, (0, 0, 0), 9)
    box = Box(-40, -40, 0, 40, 40, 1)
    old.edits.write(old.edits.brush_layer(), LIFT, box, np.full(box.shape, 9.0 * UNIT))
    edits = Edits(voxel_size)
    edits.arrange(old.edits.infos)
    for place in old.edits.commit():
        edits.put(place, old.edits.get(place))
    field = Field(Lattice.of_size(256, 256, voxel_size), Shaped(lambda x, y: 0.2 * x + 30), edits)
    points, weights = region(field, round(16 / voxel_size))
    cave, away = points[:, 2] < 0, np.hypot(*points[:, :2].T)
    assert weights[cave, SNOW].min() > 0.9
    assert weights[~cave & (away < 5), SOIL].min() > 0.99
    assert weights[~cave & (away > 13), GRASS].min() == 1


def test_all_chunks_and_regions_agree_on_a_vertex():
    rng = np.random.default_rng(4)
    model = make_model(512, Landscape(scale=300.0, height=200.0))
    field, rule = model.field, Rule(snow_line=40.0)
    for index in range(24):
        centre = ground(field, *(rng.integers(-5, 6, 2) * 32 + rng.uniform(-4, 4, 2)))
        ball(field, centre, 6, add=index % 3 == 0)
        dab(field, index % 4, centre + rng.uniform(-3, 3, 3), rng.uniform(4, 40), 0.8)
    wide = mesh_region(field, -100, -100, 100, 100)
    for eye in ((0, 0), (200, -150)):
        look(model, eye)
        points = np.concatenate([model.surface().points, wide.points])
        normals = np.concatenate([model.surface().normals, wide.normals])
        weights = [model.weights.of([node], rule)[0].weights for node in model.chunks]
        weights = np.concatenate([*weights, layer_weights(field, wide, rule)])
        first, number = distinct_rows(points)
        same = (normals[first][number] == normals).all(axis=1)
        assert same.sum() - len(first) > 5000
        assert np.array_equal(weights[first][number][same], weights[same])


def test_a_chunk_gets_new_weights_after_paint_and_under_a_new_rule():
    model = make_model(64)
    node = (0, 0, 0)
    assert model.weights.of([node], Rule())[0] is model.weights.of([node], Rule())[0]
    assert model.weights.of([node], Rule(snow_line=-100.0))[0].weights[:, SNOW].min() == 1
    assert model.weights.of([node], Rule())[0].weights[:, ROCK].max() == 0
    dab(model.field, ROCK, (9, 9, 0), 4)
    model.settle()
    assert model.weights.of([node], Rule())[0].weights[:, ROCK].max() == 1
