"""The hollow of a system, and each type of passage."""

import numpy as np
import pytest

from caving import along_edges, carve, cave_of, grow, landscape
from terrain_addon.core.box import Box
from terrain_addon.core.caves.cave import Cave
from terrain_addon.core.caves.cave_settings import STYLES
from terrain_addon.core.caves.way import in_players_way
from terrain_addon.core.display.model import Model
from terrain_addon.core.edits.channels import WALL_PAINT
from terrain_addon.core.field.raycast import interpolate
from terrain_addon.core.generators.shape import Surroundings
from terrain_addon.core.generators.tunnel import TunnelSettings
from terrain_addon.core.lattice import UNIT
from terrain_addon.core.materials.rule import ROCK
from terrain_addon.core.policy.settings import Settings
from terrain_addon.core.sources.strata import Strata
from terrain_addon.core.sources.thin_beds import bedding_over, fine_pair_of, thin_beds_of
from terrain_addon.core.steps import finished
from terrain_addon.core.voxel_ops.parts import enclosed
from terrain_addon.core.walking.check import check_walk
from terrain_addon.core.walking.player import Player
from worlds import assert_sound, look

ALONG = Box(-80, -30, -45, 80, 31, -10)


def straight(profile, strata=None, **settings):
    """The field along a passage whose floor is the line y = 0, z = -39.5, and the passage."""
    field = landscape(3, size=256)
    field.strata = strata or Strata()
    usual = {"radius": 4.0, "roughness": 0.7, "anchor": "FLOOR", "formations": 0}
    line = np.array([(-100, 0, -39.5, 1), (100, 0, -39.5, 1)])
    cave = Cave(field.lattice, [line], TunnelSettings(profile=profile, **usual | settings))
    carve(field, cave)
    return field.samples(ALONG) >= 0, cave


@pytest.mark.parametrize("seed", range(6))
def test_a_system_is_one_open_hollow_under_a_sound_roof(seed):
    field, playable = landscape(seed), seed != 4
    network = grow(field, length=450, style=list(STYLES)[seed % 3], seed=seed, playable=playable)
    box = carve(field, cave_of(field, network, seed=seed, playable=playable))
    heights = field.height_grid(box.rect)
    air = field.samples(box, heights) >= 0
    assert enclosed(~air)[1] == enclosed(air)[1] == 0

    z = box.axes()[2] * UNIT
    thin = np.argwhere(air & (z < heights) & (z > heights - 2 * UNIT))[:, ::-1] + box[:3]
    assert np.linalg.norm(thin - network.vertices[0], axis=1).max() < 36

    floor = along_edges(network, spacing=1).reshape(-1, 3)
    assert (interpolate(field, floor + (0, 0, 1)) > 0).all()
    if seed % 3 != 2 and playable:
        assert (interpolate(field, floor - (0, 0, 0.3)) < 0).all()
        for offset in [(0, 0, 0.4), (0.5, 0, 2), (-0.5, 0, 1), (0, 0.5, 1), (0, -0.5, 2)]:
            assert (interpolate(field, floor + offset) > 0).all()


def test_a_system_is_closed_at_every_lod():
    field = landscape(0, size=320)
    carve(field, cave_of(field, grow(field, length=150, chambers=8), formations=1))
    for lod in range(4):
        model = Model(field, Settings(edit_lod=lod))
        look(model, (-3000, 0))
        assert_sound(model)


def test_each_type_has_its_outline():
    widths = {
        profile: straight(profile)[0].sum(axis=1).mean(axis=1)[6:]  # by height over the floor
        for profile in ("TUBE", "CANYON", "KEYHOLE", "BEDDING", "CHAMBER")
    }
    wide = {profile: by_height.max() for profile, by_height in widths.items()}
    tall = {profile: (by_height > 1).sum() for profile, by_height in widths.items()}
    assert 0.7 < tall["TUBE"] / wide["TUBE"] < 1.1
    assert tall["CANYON"] > 2.5 * wide["CANYON"]
    assert widths["KEYHOLE"][5] > 2.2 * widths["KEYHOLE"][1]
    assert wide["BEDDING"] > 4 * tall["BEDDING"]
    assert wide["CHAMBER"] > 20 and tall["CHAMBER"] > 10


def test_ledges_follow_the_strata():
    strata = Strata(seed=4, thickness=45, dip_x=0.1)
    air, _ = straight("CANYON", strata, roughness=0, ledges=1)
    bedding = bedding_over(strata, ALONG, 1.0)
    softness = thin_beds_of(strata).softness_at(bedding, fine_pair_of(strata, 1.0))[7:15, 30]
    assert np.corrcoef(softness.ravel(), air.sum(axis=1)[7:15].ravel())[0, 1] > 0.7


def test_formations_are_plumb_and_out_of_the_way():
    bare, _ = straight("CHAMBER", seed=2)
    decorated, cave = straight("CHAMBER", seed=2, formations=1)
    grown = bare & ~decorated
    beside = [np.roll(decorated, shift, axis) for shift in (1, -1) for axis in (1, 2)]
    needles = grown & np.logical_and.reduce(beside)
    hanging = needles[:-2] & ~decorated[1:-1] & ~decorated[2:] & np.roll(decorated, 1, 0)[:-2]
    assert hanging.sum() > 40
    points = np.argwhere(grown)[:, ::-1] + np.array(ALONG[:3], float)
    assert not in_players_way([cave], points).any()


def test_the_way_is_a_corridor_over_the_floor():
    _, cave = straight("TUBE")
    points = np.array([(5, 0, -39.5), (5, 0.9, -37.5), (5, 2, -39.5), (5, 0, -36), (5, 0, -50)])
    assert in_players_way([cave], points).tolist() == [True, True, False, False, False]
    assert in_players_way([cave], points, 1.5).tolist() == [True, True, True, True, False]


def test_moving_a_vertex_remakes_only_the_parts_near_it():
    field = landscape(3)
    network = grow(field, length=1000)

    def keys():
        return {part.key for part in cave_of(field, network).parts(Surroundings(field, ()))}

    before = keys()
    network.vertices[60] += (2, 1, 0.5)
    assert 0 < len(keys() - before) <= 6 < len(before) / 6


def test_no_pocket_is_sealed_at_the_border_of_a_brick():
    field = landscape(0, 512)
    network = grow(field, length=300.0, seed=0, playable=False)
    box = carve(field, cave_of(field, network, seed=0, playable=False))
    assert enclosed(field.samples(box.grown(2)) >= 0)[1] == 0


def hollowed(line, **settings):
    field = landscape(3, size=160)
    usual = {"radius": 4.0, "roughness": 0.7, "anchor": "FLOOR"}
    return field, carve(field, Cave(field.lattice, [line], TunnelSettings(**usual | settings)))


def test_each_turn_of_a_spiral_has_its_own_floor():
    turn = np.linspace(0, 14, 90)
    line = np.column_stack((np.cos(turn) * 11, np.sin(turn) * 11, turn * 2 - 50, np.ones(90)))
    field, _ = hollowed(line, profile="TUBE")
    assert (interpolate(field, line[:, :3] + (0, 0, 0.3)) > 0).all()
    assert (interpolate(field, line[:, :3] - (0, 0, 0.3)) < 0).all()


def test_a_chamber_full_of_blocks_and_formations_has_no_trap():
    line = np.array([(-50, 0, -30, 1), (50, 0, -36, 1.3)])
    field, _ = hollowed(line, profile="CHAMBER", formations=1.0)
    check = finished(check_walk(field, Player(), line[0, :3], line[1:, :3]))
    assert check.verdicts[0].route is not None and not check.traps


@pytest.mark.parametrize(("lining", "painted"), [(-1, ROCK), (3, 3)])
def test_fallen_blocks_are_bare_rock_unless_the_cave_is_lined(lining, painted):
    line = np.array([(-20, 0, -30, 1), (20, 0, -30, 1)])
    settings = {"roughness": 0, "formations": 0, "material_channel": lining}
    field, box = hollowed(line, profile="CHAMBER", **settings)
    assert {b.channel for b in field.bricks_over(box.rect, WALL_PAINT)} == {WALL_PAINT[painted]}


def test_no_wild_passage_is_buried_under_one_that_it_joins():
    field = landscape(219)
    network = grow(field, length=600, seed=219, playable=False, chambers=5)
    carve(field, cave_of(field, network, playable=False))
    assert (interpolate(field, along_edges(network).reshape(-1, 3) + (0, 0, 1)) > 0).all()
