"""The ground is within its error on screen, and a plan depends on no earlier one."""

import numpy as np
import pytest

from terrain_addon.core.box import Box
from terrain_addon.core.display.model import Model
from terrain_addon.core.edits.channels import LIFT
from terrain_addon.core.field.field import Field
from terrain_addon.core.lattice import UNIT, Lattice
from terrain_addon.core.policy.reasons import explain, sentence
from terrain_addon.core.policy.rules import Eye
from terrain_addon.core.policy.screen_error import FOCAL_PIXELS
from terrain_addon.core.policy.settings import Pin, Settings
from terrain_addon.core.sculpt.stroke import sweep
from terrain_addon.core.sources.landscape import Landscape
from terrain_addon.core.sources.source import Flat
from worlds import assert_fresh, assert_sound, ground, reloaded

TOWERS = Landscape("TOWERS", scale=700.0, height=200.0)


def model_of(source, eye, size=1024, **settings):
    return Model(Field(Lattice.of_size(size, size, 1), source), Settings(**settings), [eye])


def styles(plan):
    return {node: plan.style(node) for node in plan.chunks()}


def pixels_off(model):
    """How far the true ground looks from each heightmap triangle, near the triangle's middle."""
    found = []
    for chunk in model.chunks.values():
        spec, surface = chunk.spec, chunk.surface
        if spec.mode == "HM":
            a, b, c = surface.points[surface.triangles.T] / UNIT
            x, y = np.rint((a + b + c)[:, :2] / 3).astype(int).T
            true = np.column_stack((x, y, model.field.heights(x, y) / UNIT))
            normal = np.cross(b - a, c - a)
            gap = np.abs(((true - a) * normal).sum(axis=1)) / np.linalg.norm(normal, axis=1)
            found.append(gap / np.linalg.norm(true - model.plan.eyes[0][:3], axis=1) * FOCAL_PIXELS)
    return np.concatenate(found)


def test_cliffs_come_within_the_error_and_keep_their_mode():
    ruled, rings = (model_of(TOWERS, (-400, 90, 60), screen_error=error) for error in (1.5, 0))
    for model in (ruled, rings):
        model.settle()
    assert pixels_off(ruled).max() <= 1.5 < pixels_off(rings).max() / 3
    assert ruled.plan.near == rings.plan.near
    assert all((s.mode == "MC") == (ruled.plan.ring(n) <= 1) for n, s in styles(ruled.plan).items())
    assert any("error on screen (at most 1.5 px)" in sentence(ruled.plan, n) for n in ruled.chunks)
    assert_sound(ruled)


def test_flat_ground_a_high_eye_and_a_coarse_pin_need_no_more_than_the_rings():
    assert not model_of(Flat(), (0, 0, 2)).plan.error_masks
    assert not model_of(TOWERS, (0, 0, 50_000)).plan.error_masks
    pinned = model_of(TOWERS, (0, 0, 50), pins=(Pin((-512, -512, 512, 512), 3),))
    assert {style.cell_lod for style in styles(pinned.plan).values()} == {3}


def test_a_longer_lens_is_the_same_as_a_smaller_error():
    zoomed = model_of(TOWERS, (0, 0, 900, 2.0), 512, screen_error=3).plan
    assert styles(zoomed) == styles(model_of(TOWERS, (0, 0, 900), 512).plan)
    assert styles(zoomed) != styles(model_of(TOWERS, (0, 0, 900), 512, screen_error=3).plan)


@pytest.mark.parametrize("seed", range(2))
def test_any_walk_of_views_and_edits_ends_in_the_plan_from_nothing(seed):
    rng = np.random.default_rng(seed)
    model = model_of(Landscape(scale=300.0, height=90.0), (0, 0, 0), 700, screen_error=6)
    field, edits = model.field, model.field.edits
    for _ in range(24):
        x, y, z = rng.integers(-330, 330, 3).tolist()
        action = rng.choice(["view", "dig", "lift", "cancel", "keep"], p=[0.3, 0.3, 0.2, 0.1, 0.1])
        if action == "dig":
            sweep(field, [ground(field, x, y) - (0, 0, z % 9)], rng.uniform(1, 9), add=x % 3 == 0)
        elif action == "lift":
            box = Box.over((x, y, x + 20, y + 9))
            edits.write(edits.brush_layer(), LIFT, box, rng.uniform(0, 2000, box.shape))
        elif action != "view":
            (edits.commit if action == "keep" else edits.roll_back)()
        model.aim([(x, y, abs(z))] if action == "view" else model.plan.eyes)
        if model.outdated:
            model.settle()
        for _ in range(rng.integers(6)):
            if not model.layout.settled and not model.prepare():
                model.step()
        plan, stored = model.plan, field.with_edits(reloaded(edits))
        fresh = Model(stored, plan.settings, plan.eyes, plan.hysteresis_nodes)
        assert styles(fresh.plan) == styles(plan)
    model.settle()
    assert all(explain(model.plan, node) for node in model.chunks)
    assert_fresh(model)
    assert_sound(model)


def test_a_jump_is_measured_over_several_tries_and_ends_in_the_same_plan():
    model, there = model_of(TOWERS, (0, 0, 50_000), 512), (Eye(90, 0, 40),)
    model.settle()
    before, tries = model.plan, 1
    while not model.try_aim(there, before.settings, seconds=-1):
        assert model.plan is before
        tries += 1
    assert tries > 3
    assert styles(model.plan) == styles(model_of(TOWERS, there[0], 512).plan)


def test_a_distant_height_edit_measures_only_the_patches_under_it():
    model = model_of(Flat(), (-500, 0, 10))
    edits, box, before = model.field.edits, Box.over((400, 16, 416, 32)), model.ground.count
    edits.write(edits.brush_layer(), LIFT, box, np.full(box.shape, 9.0 * UNIT))
    model.settle()
    assert model.plan.error_masks
    assert model.ground.count - before < 40  # of 16 in each node, for the four LODs
