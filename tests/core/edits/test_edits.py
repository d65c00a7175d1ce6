"""Sparse edits behave as dense arrays would, and keep their flags and their history straight."""

import numpy as np
import pytest

from terrain_addon.core.box import Box
from terrain_addon.core.edits.brick import Brick, key_of
from terrain_addon.core.edits.channels import HIGH, LEVEL, LIFT, LOW, OFFSET, WHOLE
from terrain_addon.core.edits.stack import Edits
from terrain_addon.core.errors import KarstError
from terrain_addon.core.field.field import Field
from terrain_addon.core.lattice import UNIT, Lattice
from terrain_addon.core.meshing.mesher import mesh_region
from terrain_addon.core.sculpt.stroke import sweep
from terrain_addon.core.sources.landscape import Landscape
from terrain_addon.core.sources.source import Flat
from worlds import at_voxel_size

SPACE = Box(-40, -40, -40, 40, 40, 40)


def new_field(source=None, voxel_size=1.0):
    return Field(Lattice.of_size(256, 256, voxel_size), source or Flat())


def random_box(rng, flat=False):
    low = rng.integers(-40, 20, 3)
    box = Box(*map(int, (*low, *(low + rng.integers(1, 20, 3)))))
    return Box.over(box.rect) if flat else box


@pytest.mark.parametrize("channel", [LOW, HIGH, OFFSET])
def test_a_grid_reads_back_what_was_written_packed_or_not(channel):
    rng, edits = np.random.default_rng(1), Edits(1.0)
    layer, dense = edits.brush_layer(), np.full(SPACE.shape, channel.fill, np.float32)
    for turn in range(30):
        box = random_box(rng)
        values = rng.choice([channel.fill, -32766, -5, 0, 700, 32766], box.shape)
        dense[box.within(SPACE)] = values
        edits.write(layer, channel, box, values)
        if turn % 3 == 0:
            for brick in list(layer.own[channel]):
                reloaded = Brick.unpack(channel, brick.pack())
                edits.put((layer.info.id, channel, key_of(channel, brick.box)), reloaded)
    assert np.array_equal(layer.own[channel].read(SPACE), dense)
    x, y, z = rng.integers(-40, 40, (3, 5000))
    assert np.array_equal(layer.own[channel].gather(x, y, z), dense[z + 40, y + 40, x + 40])
    edits.write(layer, channel, SPACE, np.full(SPACE.shape, channel.fill))
    assert not layer.own[channel] and not edits.bitmap


def test_dense_and_scattered_samples_agree_to_the_bit():
    rng, field = np.random.default_rng(2), new_field(Landscape(), 0.3)
    for _ in range(3):
        layer = field.edits.add_layer()
        for channel, top in ((LEVEL, WHOLE), (LIFT, 999), (OFFSET, 999), (LOW, 99), (HIGH, 999)):
            box = random_box(rng, flat=channel.brick[2] == 1)
            field.edits.write(layer, channel, box, rng.uniform(0, top, box.shape))
    x, y, z = rng.integers(-40, 40, (3, 50_000))
    assert np.array_equal(field.at(x, y, z), field.samples(SPACE)[z + 40, y + 40, x + 40])


def test_height_edits_flag_nothing_and_a_dig_flags_its_margin():
    field = new_field()
    edits = field.edits
    edits.write(edits.brush_layer(), LIFT, Box.over((0, 0, 99, 99)), np.full((1, 100, 100), 9.0))
    assert not edits.bitmap
    edits.write(edits.brush_layer(), LOW, Box(31, 9, 0, 32, 10, 1), np.ones((1, 1, 1)))
    assert edits.bitmap == {(0, 0, 0), (0, 1, 0)}


def test_rolling_back_undoes_writes_mutes_and_removed_layers():
    field = new_field()
    edits = field.edits
    sweep(field, [(0, 0, 0), (20, 5, -9)], 4)
    first = edits.brush_layer()
    edits.add_layer("curve")
    sweep(field, [(5, 0, -3)], 6, add=True)
    edits.commit()
    before = field.samples(SPACE), edits.bitmap, edits.infos
    sweep(field, [(-20, -20, 0), (9, 9, 0)], 5)
    edits.update(edits.brush_layer().info.id, muted=True)
    edits.remove_layer(first)
    sweep(field, [(70, 70, 0)], 5)
    assert edits.uncommitted
    edits.roll_back()
    assert np.array_equal(field.samples(SPACE), before[0])
    assert (edits.bitmap, edits.infos) == before[1:]


@pytest.mark.parametrize(
    ("made_at", "shown_at"), [(1, 0.5), (1, 0.3), (0.5, 1), (0.25, 1), (1, 1.5)]
)
@pytest.mark.parametrize("add", [False, True])
def test_another_voxel_size_keeps_a_sphere_round_and_in_place(made_at, shown_at, add):
    field, centre = new_field(voxel_size=float(made_at)), np.array([3.3, -2.1, 40 if add else -40])
    sweep(field, [centre], 8, add=add)
    other = at_voxel_size(field, float(shown_at))
    reach = round(20 / shown_at)
    surface = mesh_region(other, -reach, -reach, reach, reach)
    offsets = surface.positions(shown_at) - centre
    radii = np.linalg.norm(offsets, axis=1)
    wall = radii < 20
    assert np.abs(radii[wall] - 8).max() < 0.2 * max(made_at, shown_at)
    outward = (surface.normals[wall] * offsets[wall]).sum(axis=1) / radii[wall]
    assert (outward if add else -outward).min() > 0.98


@pytest.mark.parametrize("shown_at", [0.3, 2.5])
def test_another_voxel_size_keeps_the_height_layer(shown_at):
    field, box = new_field(), Box.over((-100, -100, 100, 100))
    x, y, _ = box.axes()
    hill = 30 * UNIT * np.maximum(0, 1 - (x * x + y * y) / 90**2) ** 2
    field.edits.write(field.edits.brush_layer(), LIFT, box, hill)
    x = np.arange(0, 100 / shown_at, dtype=int)
    heights = at_voxel_size(field, shown_at).heights(x, 0 * x) * shown_at / UNIT
    assert np.allclose(heights, 30 * np.maximum(0, 1 - (x * shown_at / 90) ** 2) ** 2, atol=0.05)


def test_voxels_far_too_fine_for_the_edits_are_refused_at_once():
    field = Field(Lattice.of_size(9000, 9000, 100.0), Flat())
    sweep(field, [(0, 0, 0)], 900)
    with pytest.raises(KarstError, match="larger voxels"):
        at_voxel_size(field, 0.1)


def test_no_damage_to_a_packed_brick_goes_unnoticed():
    field, rng = new_field(), np.random.default_rng(3)
    sweep(field, [(16, 16, 16)], 4)
    (packed,) = (brick.pack() for brick in field.edits.brush_layer().own[LOW])
    for _ in range(300):
        damaged = bytearray(packed[: rng.integers(len(packed))] if rng.random() < 0.3 else packed)
        if len(damaged) == len(packed):
            damaged[rng.integers(rng.choice([28, len(packed)]))] ^= rng.integers(1, 256)
        with pytest.raises(KarstError, match="damaged"):
            Brick.unpack(LOW, bytes(damaged))


def test_reordering_marks_the_layer_that_moved_and_no_other():
    field = new_field()
    edits = field.edits
    for x, add in ((-90, False), (0, False), (90, False), (0, True)):
        edits.add_layer()
        sweep(field, [(x, 0, 0)], 5, add=add)
    before = field.samples(SPACE)
    edits.take_changes()
    edits.arrange((edits.infos[-1], *edits.infos[:-1]))
    after, dirty = field.samples(SPACE), [change.reach for change in edits.take_changes()]
    assert (before != after).any() and all(SPACE.overlap(box) == box for box in dirty)
    for box in dirty:
        after[box.within(SPACE)] = before[box.within(SPACE)]
    assert np.array_equal(before, after)


def test_a_snapshot_and_its_field_go_their_own_ways():
    field = new_field()
    sweep(field, [(0, 0, 0)], 5)
    before, snapshot = field.samples(SPACE), field.snapshot()
    sweep(field, [(20, 20, 0)], 5)
    after = field.samples(SPACE)
    assert np.array_equal(snapshot.samples(SPACE), before)
    sweep(snapshot, [(90, 0, 0), (0, 0, 0)], 5, add=True)
    assert np.array_equal(field.samples(SPACE), after) and (0, 2, 0) not in field.edits.bitmap


def test_a_place_is_read_from_the_layers_near_it_alone():
    edits = Edits(1.0)
    for x in range(0, 20_000, 200):
        edits.write(edits.add_layer(), LOW, Box(x, 0, 0, x + 1, 1, 1), np.ones((1, 1, 1)))
    assert [layer.info for layer in edits.shown_over((990, -9, 1010, 9))] == [edits.infos[5]]
