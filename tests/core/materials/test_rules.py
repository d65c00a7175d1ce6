"""Rules as data: what each measure means, that chunks agree, and that no weight goes stale."""

import math

import numpy as np
import pytest

from painting import ball, flat_field, region
from terrain_addon.core.box import Box
from terrain_addon.core.display import reweighing
from terrain_addon.core.display.batching import Batching
from terrain_addon.core.edits.channels import LIFT
from terrain_addon.core.lattice import UNIT
from terrain_addon.core.materials.conditions import Condition, Rules
from terrain_addon.core.materials.ground_points import GroundPoints
from terrain_addon.core.materials.rule import Rule, RuledLayer
from terrain_addon.core.materials.weights import first_four, layer_weights, vertex_materials
from terrain_addon.core.meshing.mesher import mesh_region
from terrain_addon.core.meshing.surface import distinct_rows, join
from terrain_addon.core.sculpt.dab import BrushOptions
from terrain_addon.core.sculpt.stroke import sculpt
from terrain_addon.core.sources.landscape import Landscape
from worlds import Shaped, ground, look, make_model

EVERY_MEASURE = (
    Condition("slope", 0.2, 0.9, 0.3),
    Condition("height", 5, 40, 20),
    Condition("facing", 0, 1, 1, direction=2),
    Condition("cave", 0.5, 1, 1),
    Condition("depth", 3, 9, 4),
    Condition("hardness", 0.5, 1, 0.5),
    Condition("noise", 0, 0.5, 0.5, size=9),
    Condition("curvature", -1, 0, 0.4, size=24),
)


def all_weights(model, rule):
    return [found.weights for found in model.weights.of([*model.chunks], rule)]


def rule_with(*conditions, amount=1.0):
    """One layer for each condition, from channel 4 on."""
    ruled = tuple(RuledLayer(4 + n, Rules((c,)), amount) for n, c in enumerate(conditions))
    return Rule(channels=tuple(range(4 + len(ruled))), ruled=ruled)


def cover(field, *conditions, half=24):
    surface = mesh_region(field, -half, -half, half, half)
    found = Rules(conditions).cover(GroundPoints(field, surface.points, surface.normals))
    return *surface.positions(1.0).T, found


def test_slope_height_and_facing_on_a_cone():
    field = flat_field(Shaped(lambda x, y: np.maximum(20 - np.hypot(x, y), 0)))
    x, y, z, steep = cover(field, Condition("slope", math.radians(40), math.radians(50)))
    flank, plain = (z > 3) & (z < 17), np.hypot(x, y) > 22
    assert steep[flank].min() == 1 and steep[plain].max() == 0
    assert cover(field, Condition("slope", 0, 0.3, 0.2))[3][plain].min() == 1
    assert np.allclose(cover(field, Condition("height", 10, 99, 4))[3], np.clip((z - 8) / 4, 0, 1))
    east = cover(field, Condition("facing", 0, 0.8, direction=math.pi / 2))[3]
    assert east[flank & (x > 1.3 * abs(y))].min() == 1 and east[plain | (x < 0)].max() == 0


def test_curvature_tells_hollows_from_ridges_on_land_and_on_sculpted_rock():
    field = flat_field(Shaped(lambda x, y: 3 * np.cos(x * np.pi / 16)))
    ball(field, (0, 0, -15), 6)
    ball(field, (16, 0, 15), 6, add=True)
    x, _, z, hollow = cover(field, Condition("curvature", -1, -0.03, size=12))
    land = abs(z) < 3.1
    assert hollow[land & (abs(x) > 13) & (abs(x) < 19)].min() == hollow[z < -5].min() == 1
    assert hollow[land & (abs(x) < 8)].max() == hollow[z > 5].max() == 0


def test_measuring_only_where_other_rules_hold_changes_no_value():
    field = flat_field(Shaped(lambda x, y: 3 * np.cos(x * np.pi / 16)))
    ball(field, (0, 0, 0), 6)
    low = Condition("height", -99, -2.5, 0.5)
    for costly in (Condition("curvature", -1, -0.1, 0.2, 12), Condition("noise", 0, 0.5, 0.5, 5)):
        first, second, both = (cover(field, *c)[3] for c in ([low], [costly], [low, costly]))
        assert (
            0 < np.mean(first > 0) < 1 / 3 and both.any() and np.array_equal(both, first * second)
        )


def test_a_deep_shaft_is_under_the_sky_and_a_chamber_is_a_cave():
    field = flat_field()
    for z in range(0, -50, -2):
        ball(field, (-12, 0, z), 6)
    ball(field, (12, 0, -20), 6)
    x, _, z, cave = cover(field, Condition("cave", 0.5, 1, 1))
    assert cave[(x > 0) & (z < -5)].min() == 1 and cave[(x < 0) | (z > -5)].max() == 0
    deep = cover(field, Condition("depth", 18))[3]
    assert deep[z < -18.1].min() == 1 and deep[z > -17.9].max() == 0


@pytest.mark.parametrize("share", [0.15, 0.5, 0.8])
def test_noise_covers_the_share_asked_for(share):
    found = cover(flat_field(), Condition("noise", 0, share, size=6), half=100)[3]
    assert found.mean() == pytest.approx(share, abs=0.04)


def test_a_later_layer_lies_over_an_earlier_one_and_the_first_four_still_add_up():
    rule = rule_with(Condition("height", -5), Condition("height", -5), amount=0.75)
    weights = region(flat_field(), rule=rule)[1]
    assert np.allclose(weights, (1 / 16, 0, 0, 0, 3 / 16, 3 / 4), atol=1e-3)
    hidden = region(flat_field(), rule=rule_with(Condition("height", -5)))[1]
    assert np.allclose(first_four(hidden), (1, 0, 0, 0))


def test_chunks_of_any_lod_agree_on_every_measure():
    rng = np.random.default_rng(1)
    model = make_model(512, Landscape(scale=300.0, height=200.0))
    field, rule = model.field, rule_with(*EVERY_MEASURE, amount=0.5)
    for index in range(16):
        centre = ground(field, *(rng.integers(-4, 5, 2) * 32 + rng.uniform(-4, 4, 2)))
        ball(field, centre - (0, 0, index % 4 * 3), 6, add=index % 3 == 0)
    look(model, (150, -100))
    wide = mesh_region(field, -100, -100, 100, 100)
    whole = join([model.surface(), wide])
    weights = np.concatenate([*all_weights(model, rule), layer_weights(field, wide, rule)])
    first, number = distinct_rows(whole.points)
    same = (whole.normals[first][number] == whole.normals).all(axis=1)
    assert same.sum() - len(first) > 5000 and weights[:, 4:].max(axis=0).min() > 0.1
    assert np.array_equal(weights[first][number][same], weights[same])


def test_no_piece_keeps_stale_weights_after_an_edit_beside_or_above_it():
    model = make_model(128)
    field, rule = model.field, rule_with(*EVERY_MEASURE, amount=0.5)
    for z in range(-4, -130, -4):  # a shaft in a chunk that is tall enough to be cut into storeys
        ball(field, (22, 16, z), 9)
    batching, shown = Batching(model), {}

    def weights_of(piece):
        return layer_weights(field, join([c.surface for c in batching.chunks(piece)]), rule)

    def lift():
        box = Box.over((-20, 4, -8, 9))
        field.edits.write(field.edits.brush_layer(), LIFT, box, np.full(box.shape, 5.0 * UNIT))

    edits = [lambda: None, lift]
    edits += [lambda z=z: ball(field, (22, 16, z), 11, add=True) for z in (-30, -28, 6)]
    edits += [lambda z=z: ball(field, (22, 16, z), 13) for z in (6, -28, -31)]
    for edit in edits:
        edit()
        model.settle()
        shown |= {piece: weights_of(piece) for piece in batching.update() if piece in batching}
        for piece in batching.pieces():
            assert np.array_equal(shown[piece], weights_of(piece))
        for node, cached in zip(model.chunks, all_weights(model, rule), strict=True):
            assert np.array_equal(cached, layer_weights(field, model.chunks[node].surface, rule))
    assert any(storey for _, storey in shown)


def test_a_step_of_the_view_finds_its_weights_ready(monkeypatch):
    model, rule = make_model(512, Landscape(scale=300.0, height=200.0)), rule_with(*EVERY_MEASURE)
    model.weights.of([*model.chunks], rule)
    model.aim(((200.0, 200.0),))
    before = model.rebuilt
    while not model.layout.settled:
        if not model.prepare():
            model.step()
    monkeypatch.setattr(reweighing, "vertex_materials", None)
    assert model.rebuilt > before
    for node, ready in zip(model.chunks, all_weights(model, rule), strict=True):
        assert np.array_equal(ready, layer_weights(model.field, model.chunks[node].surface, rule))


@pytest.mark.parametrize("conditions", [(), EVERY_MEASURE])
def test_a_dab_weighs_only_the_vertices_near_it_and_gives_the_same(conditions, monkeypatch):
    model, rng = make_model(192, Landscape(), ring_size=0.5), np.random.default_rng(5)
    field, rule, weighed = model.field, rule_with(*conditions, amount=0.5), []
    weigh = reweighing.materials_at
    monkeypatch.setattr(reweighing, "materials_at", lambda *a: weighed.append(a[1]) or weigh(*a))
    model.weights.of([*model.chunks], rule)
    changed = 0
    for brush in ["DIG", "ADD", "RAISE", "PAINT", "GROW", "LOWER"] * 2:
        sculpt(field, [ground(field, *rng.uniform(20, 40, 2))], BrushOptions(brush, 4))
        model.settle()
        nodes = [node for node in model.take_changed() if node in model.chunks]
        for node, kept in zip(nodes, model.weights.of(nodes, rule), strict=True):
            whole = vertex_materials(field, model.chunks[node].surface, rule)
            assert all(map(np.array_equal, kept, whole))
            changed += len(whole.shade)
    assert len(weighed) == 12 and sum(map(len, weighed)) < changed / 2
