"""Roads, measured on the meshes of the ground that they leave."""

import math

import numpy as np
import pytest

from earthworks import (
    Floors,
    beside,
    cave,
    grades,
    land,
    line,
    middle,
    put,
    river,
    road,
    rolling,
    winding,
)
from terrain_addon.core.display.model import Model
from terrain_addon.core.earthworks.flooding import flood
from terrain_addon.core.earthworks.ground import heights_at
from terrain_addon.core.earthworks.lake_water import LakeWater
from terrain_addon.core.earthworks.nearness import RoadsAndWater
from terrain_addon.core.earthworks.pad import Pad, PadSettings
from terrain_addon.core.earthworks.road import Road, RoadSettings
from terrain_addon.core.earthworks.route_finding import find_route, spline_points
from terrain_addon.core.errors import KarstError
from terrain_addon.core.field.raycast import interpolate
from terrain_addon.core.generators.shape import Surroundings
from terrain_addon.core.materials.rule import SOIL, Rule
from terrain_addon.core.materials.weights import layer_weights
from terrain_addon.core.meshing.mesher import mesh_region
from terrain_addon.core.policy.settings import Settings
from terrain_addon.core.steps import finished
from worlds import assert_sound, look


def hill(x, y):
    return 45 * np.exp(-((x / 35) ** 2))


def steepest_on(field, shape, offsets=(-2.5, 0, 2.5)):
    """The greatest grade of any lane, from one station to the next."""
    points = middle(shape)
    floors = Floors(field, points)
    lanes = [np.column_stack((beside(points, offset), points[:, 2])) for offset in offsets]
    return max(grades(points, floors.heights(lane), over=1).max() for lane in lanes)


@pytest.mark.parametrize("seed", range(3))
def test_a_road_keeps_its_grade_and_its_banks_their_angle(seed):
    limit, angle = (0.05, 0.04, 0.12)[seed], math.radians((34, 40, 30)[seed])
    field, before = land(rolling(seed)), land(rolling(seed))
    points = middle(road(field, winding(seed), max_grade=limit, bank_angle=angle))
    floors = Floors(field, points, 12)
    heights = floors.heights(points[:, :2])
    assert limit * 0.9 < grades(points, heights).max() < limit * 1.03
    for side in (-3, 3):
        assert np.abs(floors.heights(beside(points, side)) - heights)[2:-2].max() < 0.06
    moved = heights - heights_at(before, points[:, :2])
    assert np.abs(moved[[0, -1]]).max() < 0.05

    centres = floors.corners.mean(axis=1)
    is_bank = np.abs(floors.corners[:, :, 2] - heights_at(before, floors.corners[:, :, :2])) > 0.3
    away = np.linalg.norm(centres[is_bank.all(axis=1), None, :2] - points[::2, :2], axis=2).min(1)
    normals = floors.normals[is_bank.all(axis=1)][away > 6]
    angles = np.arctan2(np.hypot(*normals[:, :2].T), normals[:, 2])
    assert len(angles) > 50
    assert np.percentile(np.abs(angles - angle), 95) < math.radians(1.5)
    assert not list(field.edits.bitmap)


def test_cut_balances_fill_and_gentle_land_is_followed():
    field = land(lambda x, y: 4 * np.tanh(x / 6))
    points = middle(road(field, [(-120, 0), (120, 0)]))
    moved = points[:, 2] - 4 * np.tanh(points[:, 0] / 6)
    assert moved.max() > 1.5
    assert abs(moved.sum()) < 0.05 * np.abs(moved).sum()
    assert np.abs(moved[np.abs(points[:, 0]) > 55]).max() < 0.02


def test_a_road_can_keep_the_curves_heights_with_its_widths_camber_and_material():
    field = land(lambda x, y: 0, voxel_size=0.5)
    shape = road(field, [(-40, 0, 1, 1), (40, 0, 5, 2)], follow="CURVE", camber=0.04, shoulder=0)
    floors = Floors(field, [(-30, -10), (30, 10)])
    assert floors.heights([(0, 0), (0, 4.5), (20, 5)]) == pytest.approx([3, 2.82, 3.81], abs=0.02)
    assert floors.heights([(-20, 5)]) < 1.2
    assert not shape.course.grade_line.is_too_steep.any()
    surface = mesh_region(field, -4, -4, 4, 4)
    assert layer_weights(field, surface, Rule())[:, SOIL].min() > 0.99


SHAPES = {
    "hairpin": [[(-100, -60), (40, 0), (-100, 60)]],
    "corner": [[(-90, 0), (0, 0), (0, 90)]],
    "loop": [[(-110, 0), (50, 0), (50, 50), (0, 50), (0, -110)]],
    "ring": [[(60 * math.cos(a), 60 * math.sin(a)) for a in np.linspace(0, 2 * math.pi, 60)]],
    "branch": [[(-100, 0), (100, 0)], [(10, 0), (60, 100)]],
}


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("is_one_curve", [True, False])
def test_hairpins_loops_and_junctions_have_no_step(name, is_one_curve):
    lines = SHAPES[name]
    if not is_one_curve and len(lines) == 1:
        lines = [[(-100, 0), (100, 0)], [(x / 2 + 7, y) for x, y in lines[0]]]
    field, shapes = land(lambda x, y: 0.06 * x + 0.04 * y), []
    for each in [lines] if is_one_curve else [[one] for one in lines]:
        shapes.append(road(field, *each, neighbours=list(shapes)))
    floors = Floors(field, np.concatenate(lines))
    found = RoadsAndWater(1.0, [shape.course for shape in shapes])
    inner = [found.road_distance(floors.corners[:, n] * (1, 1, 1), 1) < 0.01 for n in range(3)]
    paved = np.concatenate([middle(shape) for shape in shapes])
    near = np.linalg.norm(floors.corners[np.any(inner, 0), :1, :2] - paved[:, :2], axis=2).min(1)
    normals = floors.normals[np.any(inner, axis=0)][near < 2.5]
    assert len(normals) > 1000
    assert (np.hypot(*normals[:, :2].T) / normals[:, 2]).max() < 0.2


def test_ends_that_no_grade_can_join_are_met_and_marked():
    field = land(lambda x, y: 0.2 * x)
    shape = road(field, [(-50, 0), (50, 0)])
    assert middle(shape)[[0, -1], 2] == pytest.approx([-10, 10], abs=0.01)
    assert shape.course.grade_line.is_too_steep.all()
    assert shape.course.grade_line.grades.max() < 0.21


def test_a_deep_cut_becomes_a_tunnel_and_a_high_fill_a_gap():
    field = land(hill)
    shape = road(field, [(-130, 0), (130, 0)])
    points, is_tunnel = middle(shape), shape.course.grade_line.is_tunnel
    assert 20 < is_tunnel.sum() < 60
    assert steepest_on(field, shape) < 0.125
    assert heights_at(field, np.zeros((1, 2))) == pytest.approx(45, abs=0.01)
    assert (interpolate(field, points + np.array((0, 0, 4.5))) > 0).all()
    assert (interpolate(field, points[:-1][is_tunnel][3:-3] + (0, 0, 7)) < 0).all()
    assert all(abs(x) < 3 for _, x, _ in field.edits.bitmap)
    model = Model(field, Settings())
    look(model, (-40, 0))
    assert_sound(model)

    field = land(lambda x, y: -hill(x, y))
    assert road(field, [(-130, 0), (130, 0)]).course.grade_line.is_bridge.sum() > 20
    assert heights_at(field, np.zeros((1, 2))) == pytest.approx(-45, abs=0.01)
    field = land(hill)
    road(field, [(-130, 0), (130, 0)], tunnel_depth=0)
    assert not list(field.edits.bitmap)


def test_a_road_meets_a_caves_floor_without_a_step_and_leaves_its_roof():
    field = land(lambda x, y: np.clip(x, 0, 60) * 0.8)
    cave(field, (0, 0, 4), (70, 0, 7))
    shape = road(field, [(-90, 0), (30, 0, 5.3)])
    way = np.column_stack((np.arange(-80, 60), np.zeros(140), np.full(140, 4)))
    assert np.abs(np.diff(Floors(field, way).heights(way))).max() < 0.13
    assert middle(shape)[-1, 2] == pytest.approx(4 + 3 * 30 / 70, abs=0.05)
    assert interpolate(field, np.array([(28.0, 0, 19)])) < 0


def test_a_tunnel_finds_the_floor_of_a_cave_that_it_crosses():
    field = land(hill)
    level = middle(road(land(hill), [(-130, 0), (130, 0)]))[65, 2]
    cave(field, (0, -40, level - 3), (0, 40, level - 3))
    shape = road(field, [(-130, 0), (130, 0)])
    way = np.column_stack((np.zeros(40), np.arange(-20, 20), np.full(40, level - 3)))
    assert np.abs(np.diff(Floors(field, way).heights(way))).max() < 0.15
    assert steepest_on(field, shape) < 0.15


def test_a_road_leaves_a_gap_over_a_river():
    field = land(lambda x, y: 0.01 * y)
    stream = river(field, [(0, 100), (0, -100)])
    bed = heights_at(field, np.zeros((1, 2)))
    assert road(field, [(-90, 0), (90, 0)], neighbours=[stream]).course.grade_line.is_bridge.any()
    assert heights_at(field, np.zeros((1, 2))) == bed


def test_a_fill_does_not_bury_the_river_beside_it():
    field = land(lambda x, y: 0)
    stream = river(field, [(-90, 12), (90, 12)])
    across = np.array([(0, 9), (0, 12)], float)
    bed = heights_at(field, across)
    road(field, [(-90, 0, 6), (90, 0, 6)], follow="CURVE", neighbours=[stream])
    assert (heights_at(field, across) == bed).all()


def test_a_hairpin_cuts_no_farther_into_a_steep_hillside_than_its_legs():
    field, turn = land(lambda x, y: 0.9 * y), np.linspace(-math.pi / 2, math.pi / 2, 20)
    road(field, [(-90, -8), *zip(8 * np.cos(turn), 8 * np.sin(turn), strict=True), (-90, 8)])
    uphill = np.column_stack((np.arange(-20, 30), np.full(50, 45)))
    assert (45 * 0.9 - heights_at(field, uphill)).max() < 4


def test_moving_one_point_remakes_only_the_parts_near_it():
    field, keys = land(rolling(1, 3), size=2200), []
    for shift in (0, 9):
        points = [(x, 30 * math.sin(x / 90) + shift * (x == 0)) for x in range(-1000, 1001, 50)]
        shape = Road(field.lattice, [line(*points)], RoadSettings())
        keys.append({part.key for part in shape.parts(Surroundings(field, ()))})
    assert len(keys[0]) > 20
    assert 0 < len(keys[1] - keys[0]) <= 4


def test_odd_curves_give_a_road_or_a_clear_error():
    field = land(rolling(0), size=128)
    for points, message in (
        ([(0, 0)], "two points"),
        ([(0, 0, 0), (0, 0, 9)], "two points"),
        ([(0, 0), (math.nan, 0)], "finite"),
        ([(900, 0), (990, 0)], "outside"),
        ([(0, 0), (1e7, 0)], "long"),
        ([(0, 0, 0, 99), (50, 0)], "wide"),
    ):
        with pytest.raises(KarstError, match=message):
            road(field, points)
    road(field, [(0, 0), (0, 0), (30, 0), (0, 0), (300, 20)])
    model = Model(field, Settings())
    look(model, (60, 0))
    assert_sound(model)


def test_find_route_winds_up_a_slope_that_is_too_steep():
    field, settings = land(lambda x, y: 0.25 * np.clip(x, -90, 90), size=400), RoadSettings()
    controls = finished(find_route(field, np.array((-100, 0, -22.5)), (100, 0, 22.5), settings))
    shape = road(field, spline_points(controls))
    points = middle(shape)
    assert grades(points, Floors(field, points).heights(points)).max() < 0.104
    assert np.abs(points[:, 2] - 0.25 * points[:, 0].clip(-90, 90)).max() < 6
    assert 450 < np.hypot(*np.diff(points[:, :2], axis=0).T).sum() < 800


def test_find_route_goes_round_a_lake():
    field = land(lambda x, y: np.minimum(np.hypot(x, y) / 50 - 1, 0))
    water = flood(field, np.array((0, 0, -0.1)))
    lakes = RoadsAndWater(1.0, lakes=[LakeWater(water)])
    controls = finished(find_route(field, (-90, 0, 0), (90, 0, 0), RoadSettings(), lakes))
    assert np.hypot(*spline_points(controls)[:, :2].T).min() > 47


def test_find_route_says_when_there_is_none():
    field = land(lambda x, y: 60 * np.tanh(x), size=64)
    with pytest.raises(KarstError, match=r"No route .* 120 m"):
        finished(find_route(field, (-20, 0, -60), (20, 0, 60), RoadSettings()))
    with pytest.raises(KarstError, match="on the terrain"):
        finished(find_route(field, (-20, 0, 0), (200, 0, 0), RoadSettings()))


def test_a_pad_is_level_under_an_l_shaped_footprint_and_has_banks():
    field = land(lambda x, y: 0.2 * x)
    corners = np.array([(0, 0), (30, 0), (30, 8), (8, 8), (8, 40), (0, 40)], float)
    triangles = np.array([(0, 1, 2), (0, 2, 3), (3, 0, 4), (0, 4, 5)])
    put(field, Pad(field.lattice, np.column_stack((corners, [2] * 6)), triangles, PadSettings()))
    floors = Floors(field, corners, 10)
    assert floors.heights([*corners, (4, 4)]) == pytest.approx([2] * 7, abs=0.01)
    assert floors.heights([(25, 30)]) == pytest.approx(5, abs=0.01)
    assert np.diff(floors.heights([(32, 4), (34, 4)])) / 2 == pytest.approx(0.6745, abs=0.01)
    assert not list(field.edits.bitmap)
