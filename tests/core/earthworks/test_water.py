"""Rivers and lakes, measured on the meshes of their water and of the ground."""

import numpy as np
import pytest

from earthworks import Floors, beside, cave, land, river, road, rolling, winding
from terrain_addon.core.earthworks.coarse_heights import CoarseHeights
from terrain_addon.core.earthworks.flooding import flood
from terrain_addon.core.earthworks.ground import heights_at
from terrain_addon.core.earthworks.lake import lake_mesh, spill_of
from terrain_addon.core.earthworks.lake_water import LakeWater
from terrain_addon.core.earthworks.nearness import RoadsAndWater
from terrain_addon.core.earthworks.tracing import trace_rivers
from terrain_addon.core.earthworks.water_mesh import RiverSurface, welded
from terrain_addon.core.errors import KarstError
from terrain_addon.core.field.raycast import interpolate
from terrain_addon.core.sculpt.dab import BrushOptions
from terrain_addon.core.sculpt.stroke import sculpt
from terrain_addon.core.voxel_ops.parts import numbered_parts


def water_of(field, shape, earlier=None):
    strips = shape.course.water
    return RiverSurface(strips, earlier.course.water if earlier else strips[:0], field, 1.0).mesh()


def rim_of(mesh):
    """The vertices of the edges that only one quad has."""
    edges = np.sort(np.stack((mesh.quads, np.roll(mesh.quads, 1, axis=1)), axis=2).reshape(-1, 2))
    unique, counts = np.unique(edges, axis=0, return_counts=True)
    return mesh.points[np.unique(unique[counts == 1])].astype(float)


def area_of(mesh):
    return np.prod(mesh.points[mesh.quads[:, 2], :2] - mesh.points[mesh.quads[:, 0], :2], 1).sum()


def bowl(x, y):
    """A basin 10 deep, whose wall is lowest at (40, 0), in land that falls away outside."""
    radius = np.hypot(x, y)
    wall = 12 - 2 * x / np.maximum(radius, 1)
    return np.where(radius < 40, wall * (radius / 40) ** 2, wall - (radius - 40) * 0.3)


@pytest.mark.parametrize("seed", range(3))
def test_a_rivers_bed_never_rises_and_its_water_meets_both_banks(seed):
    hills = rolling(seed, 4)
    field, points = land(lambda x, y: hills(x, y) - 0.08 * x), winding(seed)
    shape = river(field, points[:: (-1) ** seed], tunnel_depth=0)
    floors, water = Floors(field, points, 10), water_of(field, shape)
    bed = floors.heights(points)
    assert (bed - np.minimum.accumulate(bed)).max() < 0.04
    assert bed[0] - bed[-1] > 5
    for side in (-5.5, 5.5):
        assert (floors.heights(beside(points, side)) > bed + 1.5).all()
    assert (interpolate(field, rim_of(water)) <= 1).all()
    wet = water.depth > 0.2
    depths = water.points[wet, 2][::9] - floors.heights(water.points[wet, :2][::9])
    assert depths == pytest.approx(water.depth[wet][::9], abs=0.05)
    assert (water.flow[wet, 0] > 0).all()
    assert not list(field.edits.bitmap)


def test_a_waterfall_leaves_its_cliff_standing():
    field = land(lambda x, y: -2 * np.clip(x, 0, 25))
    water = water_of(field, river(field, [(-60, 0), (90, 0)]))
    beside_it = np.array(
        [(x, y, -2 * max(x, 0) - 1) for x in range(-20, 25) for y in (-9, 9)], float
    )
    assert (interpolate(field, beside_it) < 0).all()
    assert (interpolate(field, rim_of(water)) <= 1).all()


def test_a_river_that_crosses_itself_does_so_at_one_level():
    field = land(lambda x, y: 0.05 * y - 0.03 * x)
    river(field, [(-110, 0), (50, 0), (50, -50), (0, -50), (0, 30), (120, 30)])
    way = np.column_stack((np.arange(-100, 45), np.zeros(145)))
    bed = Floors(field, way).heights(way)
    assert (bed - np.minimum.accumulate(bed)).max() < 0.04


def test_each_point_has_its_own_width_and_depth():
    field = land(lambda x, y: -0.01 * x)
    water = water_of(field, river(field, [(-80, 0, 0, 1, 1), (80, 0, 0, 2, 3)]))
    for x, width, depth in ((-80, 8, 1.5), (0, 12, 3), (80, 16, 4.5)):
        across = water.depth[water.points[:, 0] == x]
        assert (across > 0).sum() == pytest.approx(width, abs=1)
        assert across.max() == pytest.approx(depth, abs=0.02)


@pytest.mark.parametrize("is_one_curve", [True, False])
def test_a_tributary_joins_at_one_level(is_one_curve):
    field, main, side = (
        land(lambda x, y: 0.05 * np.abs(y) - 0.02 * x),
        [(-99, 0), (99, 0)],
        [(0, 0), (-40, 90)],
    )
    if is_one_curve:
        water = water_of(field, river(field, side, main))
    else:
        first = river(field, main)
        second = river(field, side, neighbours=[first])
        both = [water_of(field, first), water_of(field, second, first)]
        water = welded(both)
        assert len(np.unique(np.sort(water.quads), axis=0)) == len(water.quads)
    wet = water.quads[(water.depth[water.quads] > 0).all(axis=1)]
    assert np.ptp(water.points[wet, 2], axis=1).max() < 0.3
    assert (interpolate(field, rim_of(water)) <= 1).all()


def test_a_river_runs_into_a_cave_and_out_again():
    field = land(lambda x, y: 30 * np.exp(-((x / 25) ** 2)) - 0.03 * x)
    cave(field, (-50, 0, 1.5), (0, 0, 0), radius=8)
    water = water_of(field, river(field, [(-120, 0, 3.6), (120, 0, -3.6)]))
    centre = water.points[(water.points[:, 1] == 0) & (np.abs(water.points[:, 0]) < 118)]
    assert (np.diff(centre[:, 2]) <= 1e-4).all()
    assert (interpolate(field, centre + np.array((0, 0, 1.0))) > 0).all()
    assert (interpolate(field, centre - np.array((0, 0, 1.0))) > 0).all()
    assert (interpolate(field, np.array([(-5, 0, 25.0), (15, 0, 15)])) < 0).all()
    assert (interpolate(field, rim_of(water)) <= 30).all()


def test_a_lake_fills_its_basin_and_a_cave_that_opens_into_it_but_not_one_under_it():
    field = land(bowl)
    cave(field, (-20, 0, -16), (20, 0, -16), radius=4)
    cave(field, (0, 15, 2), (0, 42, 2), radius=2.5)
    water = flood(field, np.array((5.0, 5, 4.5)))
    inside = np.array([(0, 0, 2), (0, 38, 3), (0, 0, -14), (0, 0, 6), (90, 0, 0)], float)
    assert water.holds(inside).tolist() == [True, True, False, False, False]
    assert spill_of(water) is None
    mesh = lake_mesh(water)
    assert (mesh.points[:, 2] == 4.5).all()
    assert area_of(mesh.only((mesh.depth[mesh.quads] > 0).any(axis=1))) == pytest.approx(
        2100, rel=0.1
    )
    assert mesh.depth.max() == pytest.approx(4.5, abs=0.02)
    assert mesh.points[:, 1].max() > 42


def test_a_pool_in_a_cave_stays_in_it():
    field = land(lambda x, y: 0)
    cave(field, (-60, 0, -20), (0, 0, -28), (60, 0, -20), radius=4)
    mesh = lake_mesh(flood(field, np.array((0.0, 0, -26))))
    assert np.abs(mesh.points[:, :2]).max(axis=0) == pytest.approx((16, 5), abs=2)
    assert (interpolate(field, rim_of(mesh)) <= 0).all()


def test_a_level_that_spills_says_where():
    spill = spill_of(flood(land(bowl), np.array((-20.0, 5, 11))))
    assert spill.point == pytest.approx((40, 0, 10), abs=8)
    assert spill.point[2] == pytest.approx(10, abs=0.3)
    field = land(bowl)
    cave(field, (0, 15, 2), (0, 80, 1), radius=2.5)
    assert spill_of(flood(field, np.array((0.0, 0, 4)))).is_through_cave
    with pytest.raises(KarstError, match="above the water"):
        flood(field, np.array((-30.0, 0, 1)))


def test_a_wide_sea_has_few_quads_and_covers_all_the_low_ground():
    field = land(lambda x, y: 40 - np.hypot(x, y) / 20, size=4096)
    mesh = lake_mesh(flood(field, np.array((1500.0, 0, 0))))
    assert area_of(mesh) == pytest.approx(4096**2 - np.pi * 800**2, rel=0.01)
    assert len(mesh.quads) < 30_000


@pytest.mark.parametrize("has_gap", [False, True])
def test_a_wide_lake_stops_at_a_thin_dam_and_passes_a_thin_gap(has_gap):
    def valley(x, y):
        is_dam = (np.abs(x - 301.5) < 1) & ~(has_gap & (y == 41))
        return np.where(is_dam, 5.0, np.abs(y) / 10 - 10)

    water = flood(land(valley, size=1500), np.array((-600.0, 0, 0)))
    assert np.diff(water.xs).max() == 4
    points = np.array([(300, 0, -1), (303, 0, -1), (700, 0, -1)], float)
    assert water.holds(points).tolist() == [True, has_gap, has_gap]
    mesh = lake_mesh(water)
    assert mesh.points[mesh.depth > 0, 0].max() == (750 if has_gap else 300)


def test_a_wide_lake_is_what_a_flood_of_every_sample_gives():
    hills = rolling(3)
    field = land(lambda x, y: hills(x, y) + 2 * np.sin(x * 0.9) * np.sin(y * 0.07), size=1100)
    heights = field.height_grid(field.lattice.rect) / 256
    pools = numbered_parts(heights < 1, 0)
    largest = pools == np.bincount(pools[pools > 0]).argmax()
    row, column = np.argwhere(largest)[0]
    water = flood(field, np.array((column - 550.0, row - 550, 1)))
    assert np.diff(water.xs).max() > 1
    y, x = np.nonzero(pools)
    assert np.array_equal(water.holds(np.column_stack((x - 550, y - 550, x * 0.0))), largest[y, x])


def test_traced_rivers_follow_the_valleys_and_join():
    field = land(
        lambda x, y: 0.2 * np.abs(y - 20 * np.sin(x / 50)) - 0.05 * x + np.cos(x / 14), 512
    )
    main, *others = trace_rivers(field, 4)
    assert main[-1, 0] > 250
    assert np.abs(main[:, 1] - 20 * np.sin(main[:, 0] / 50))[len(main) // 2 :].max() < 5
    assert (np.diff(main[:, 3]) >= 0).all()
    assert len(others) == 3
    assert all(np.hypot(*(main[:, :2] - each[-1, :2]).T).min() < 6 for each in others)
    with pytest.raises(KarstError, match="level"):
        trace_rivers(land(lambda x, y: 0), 4)


def test_points_know_how_far_roads_and_water_are():
    field = land(bowl, voxel_size=0.5)
    water = flood(field, np.array((0.0, 0, 6)))
    flat = land(lambda x, y: 0, voxel_size=0.5)
    courses = [
        road(flat, [(-50, 100), (50, 100)]).course,
        river(flat, [(100, -50), (100, 50)]).course,
    ]
    found = RoadsAndWater(0.5, courses, [LakeWater(water)])
    points = np.array([(0, 102, 0), (0, 110, 0), (0, 100, 7), (0, 0, 0)], float)
    assert found.road_distance(points, 20) == pytest.approx([0, 6, 7, 20], abs=0.01)
    points = np.array([(100, 0, -2), (110, 0, -0.5), (0, 0, 0), (0, 25, 3), (0, 100, 0)])
    assert found.water_distance(points, 20) == pytest.approx([0, 6, 0, 5, 20], abs=0.5)


def test_after_a_stroke_a_rivers_water_is_as_if_made_anew():
    field = land(lambda x, y: -0.02 * x)
    strips = river(field, np.array([(-150.0, 0, 3), (150, 0, -3)])).course.water
    surface = RiverSurface(strips, strips[:0], field, 1.0)
    before, digest = surface.mesh(), surface.ground_digest()
    sculpt(field, [(0, 3, 0)], BrushOptions("DIG", 4))
    sculpt(field, [(0, 60, 0)], BrushOptions("LOWER", 4))
    assert surface.ground_digest() == digest
    sculpt(field, [(40, 6, 0)], BrushOptions("LOWER", 12))
    fresh = RiverSurface(strips, strips[:0], field, 1.0)
    assert digest != surface.ground_digest() == fresh.ground_digest()
    assert all(map(np.array_equal, surface.mesh(), fresh.mesh()))
    assert not np.array_equal(surface.mesh().points, before.points)


@pytest.mark.parametrize("seed", range(3))
def test_an_edit_changes_a_lake_only_where_the_lake_says_so(seed):
    """Neither an edit that does not reach the water nor a square with its old digest differs."""
    field, rng = land(lambda x, y: bowl(x, y) + rolling(seed, 3)(x, y)), np.random.default_rng(seed)
    point, outcomes = np.array((0.0, 0, 5)), set()
    water = LakeWater(flood(field, point, coarse := CoarseHeights(field)))
    probes = np.column_stack((rng.uniform(-150, 150, (4000, 2)), rng.uniform(0, 12, 4000)))
    for _ in range(12):
        x, y = rng.uniform(-1, 1, 2) * rng.choice((30, 130))
        z = min(heights_at(field, np.array([(x, y)]))[0], rng.choice((5, 99)))
        brush = BrushOptions(rng.choice(("DIG", "LOWER", "RAISE")), 8.0)
        sculpt(field, [(x, y, z)], brush)
        coarse.forget(edits := [change.reach for change in field.edits.take_changes()])
        is_reached = any(map(water.is_reached_by, edits))
        old, water = water, LakeWater(flood(field, point))
        assert LakeWater(flood(field, point, coarse)).digest == water.digest
        assert is_reached or water.digest == old.digest
        outcomes.add((is_reached, water.digest == old.digest))
        before, after = (RoadsAndWater(1.0, lakes=[each]) for each in (old, water))
        moved = probes[before.water_distance(probes, 9) != after.water_distance(probes, 9), :2]
        both = old.squares | water.squares
        rects = np.reshape([both[key] for key in old.squares.keys() ^ water.squares], (-1, 1, 4))
        is_in = ((moved >= rects[..., :2] - 9) & (moved <= rects[..., 2:] + 9)).all(axis=2)
        assert is_in.any(axis=0).all()
    assert {(False, True), (True, False)} <= outcomes


def test_a_dig_above_a_lake_reaches_it_when_its_brick_does():
    field, point = land(lambda x, y: x * 1.5), np.array((-20, 0, 8.0))
    sculpt(field, [(12, 12, 9)], BrushOptions("DIG", 2.0))
    field.edits.take_changes()
    water = LakeWater(flood(field, point))
    sculpt(field, [(16, 2, 22)], BrushOptions("DIG", 3.0))
    edits = [change.reach for change in field.edits.take_changes()]
    assert min(edit.z0 for edit in edits) > 10
    assert LakeWater(flood(field, point)).digest != water.digest
    assert any(map(water.is_reached_by, edits))
