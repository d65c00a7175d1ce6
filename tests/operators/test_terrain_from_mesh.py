import numpy as np
import pytest

from scenes import census, shown, sound


def height_of(obj, x, y):
    inverse = obj.matrix_world.inverted()
    start, end = (inverse @ type(obj.location)((x, y, z)) for z in (500, -500))
    hit, location, *_ = obj.ray_cast(start, (end - start).normalized())
    return (obj.matrix_world @ location).z if hit else None


@pytest.mark.parametrize("turn", [0, 0.4])
def test_the_terrain_lies_where_the_modified_mesh_lay(blender, turn):
    blender.ops.mesh.primitive_grid_add(x_subdivisions=64, y_subdivisions=48, size=8)
    mesh = blender.context.view_layer.objects.active
    mesh.location, mesh.scale, mesh.rotation_euler.z = (300, -40, 12), (16, -10, 9), turn
    wave = mesh.modifiers.new("Wave", "WAVE")
    wave.start_position_x, wave.time_offset, wave.narrowness, wave.width = 1, -20, 1, 2
    blender.context.view_layer.update()
    places = np.random.default_rng(0).uniform(-25, 25, (20, 2)) + (300, -40)
    expected = [height_of(mesh, x, y) for x, y in places]
    assert np.ptp(expected) > 2

    blender.ops.karst.terrain_from_mesh()
    root = blender.context.view_layer.objects.active
    blender.ops.karst.update_view(location=root.location)
    blender.context.view_layer.update()
    for (x, y), height in zip(places, expected, strict=True):
        hits = [z for chunk in shown(root) if (z := height_of(chunk, x, y)) is not None]
        assert hits[0] == pytest.approx(height, abs=0.15)
    assert mesh.hide_get() and mesh.hide_render and sound()


def test_a_mesh_without_faces_is_refused(blender):
    blender.ops.mesh.primitive_circle_add(radius=50)
    before = census()
    with pytest.raises(RuntimeError, match="Circle: it has no faces"):
        blender.ops.karst.terrain_from_mesh()
    assert census() == before and not blender.context.view_layer.objects.active.hide_get()
