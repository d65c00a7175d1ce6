"""The debug colours, the overlay and the inspector, judged by the pixels on the screen."""

import bpy
import numpy as np

from scenes import add, sculpt
from terrain_addon import registration
from terrain_addon.core.debug.schemes import LOD_COLOURS
from terrain_addon.core.errors import KarstError
from terrain_addon.operators.inspector import inspected_chunk
from terrain_addon.scene.runtime.terrain import terrain_of
from terrain_addon.scene.state import state
from terrain_addon.ui import inspect_panel, policy_panel
from terrain_addon.ui.overlay import cards
from terrain_addon.ui.overlay.pens import on_screen


def frozen_terrain(window, eye=(0, -300, 700), target=(0, 0, 0)):
    """Flat ground with a distant dig, planned for the origin and seen from elsewhere."""
    with window.context():
        root = add(size=768.0)
    root.karst.edit_lod = 1
    sculpt((-200, 160, 0))
    bpy.ops.karst.freeze_plan()
    bpy.ops.karst.update_view(location=(0, 0, 0))
    yield from window.look(eye, target)
    return root


def colour_at(window, picture, location):
    x, y = window.pixel(location)
    return np.median(picture[y - 1 : y + 2, x - 1 : x + 2], axis=(0, 1))


def count(picture, colour):
    return int((np.abs(picture - colour[:3]).max(axis=2) < 0.02).sum())


def in_view(window, picture):
    region = window.region
    return picture[region.y : region.y + region.height, region.x : region.x + region.width]


def changed(window, picture, other):
    """How many pixels differ, away from the toolbar and the header."""
    difference = np.abs(in_view(window, picture - other))[:-100, 100:-100]
    return int((difference > 0.1).any(axis=2).sum())


def scenario_debug_colours_show_in_solid_and_material_preview(window):
    root = yield from frozen_terrain(window)
    root.karst.debug_colors = True
    shading = window.space.shading
    for kind, source in (("SOLID", "VERTEX"), ("SOLID", "MATERIAL"), ("MATERIAL", "MATERIAL")):
        shading.color_type, shading.type = source, kind

        def shown():
            picture = window.capture(f"colours_{shading.type}_{shading.color_type}".lower())
            near, far, dug = (
                colour_at(window, picture, point).argmax()
                for point in ((20, 20, 0), (200, -200, 0), (-220, 180, 0))
            )
            red, green, blue = np.moveaxis(in_view(window, picture)[100:-150, 200:-200], 2, 0)
            orange = (red > 1.15 * green) & (green > 1.3 * blue)
            return (near, far, dug) == (2, 1, 2) and orange.sum() > 1000

        yield from window.redraw()
        yield from window.until(shown)  # Material Preview compiles its shaders first


def scenario_each_part_of_the_overlay_draws(window):
    yield from frozen_terrain(window)
    session = bpy.context.window_manager.karst
    bare = yield from window.screenshot("overlay_off")
    parts = ("show_labels", "show_outlines", "show_rings", "show_legend")
    session.show_overlay = True
    for part in parts:
        for name in parts:
            setattr(session, name, name == part)
        picture = yield from window.screenshot(f"overlay_{part}")
        assert changed(window, picture, bare) > 2000, part
        if part == "show_labels":
            for lod, (x, y) in ((1, (-224, 160)), (2, (192, -64))):
                x, y = window.pixel((x, y, 0))
                plate = picture[y : y + 17, x - 19 : x + 19]
                colour, text = on_screen(LOD_COLOURS[lod]), plate[4:-4, 6:-6]
                assert count(plate, colour) > 200 and count(text, colour) < 0.85 * text[..., 0].size
        if part == "show_rings":
            for lod, radius in enumerate((64, 128, 256)):
                x, y = window.pixel((radius * 0.6, radius * 0.8, 0))
                assert count(picture[y - 3 : y + 4, x - 3 : x + 4], on_screen(LOD_COLOURS[lod]))
    session.show_overlay = False
    assert changed(window, (yield from window.screenshot("overlay_off_again")), bare) == 0


def scenario_the_inspector_follows_the_mouse(window):
    root = yield from frozen_terrain(window)
    terrain = terrain_of(root)
    bpy.context.window_manager.karst.show_inspector = True
    for point, node in (((10, 10, 0), (0, 0, 0)), ((-200, 150, 0), (1, -4, 2))):
        yield from window.move(window.pixel(point))
        assert inspected_chunk(terrain) == node
    picture = yield from window.screenshot("inspector")
    assert colour_at(window, picture, (-224, 128, 0)).round().tolist() == [1, 1, 0]
    yield from window.move(window.pixel((0, 420, 0)))
    assert inspected_chunk(terrain) is None


def scenario_the_panels_draw_and_the_figures_are_live(window):
    for panel in (
        policy_panel.KARST_PT_policy,
        policy_panel.KARST_PT_pins,
        inspect_panel.KARST_PT_figures,
        inspect_panel.KARST_PT_switches,
    ):
        bpy.utils.unregister_class(panel)
        panel.bl_options = set()
        bpy.utils.register_class(panel)
    with window.context():
        terrain = terrain_of(add(size=256.0))
    bpy.ops.karst.add_pin(location=(-100, -100, 0), size=8.0)
    bpy.context.window_manager.karst.stage = "CHECK"
    yield from window.sidebar()
    census, drawn = inspect_panel.census, []
    inspect_panel.census = lambda model: drawn.append(model.rebuilt) or census(model)
    before = terrain.model.rebuilt
    window.space.region_3d.view_location = (100, 100, 0)
    yield from window.until(lambda: terrain.at_rest and terrain.model.rebuilt > before)
    yield from window.until(lambda: drawn[-1:] == [terrain.model.rebuilt], seconds=20)
    inspect_panel.census = census


def scenario_check_seams_shows_the_fault(window):
    root = yield from frozen_terrain(window)
    bpy.ops.karst.freeze_plan(frozen=False)
    bpy.ops.karst.update_view(location=(0, -300, 700))
    yield from window.until(lambda: terrain_of(root).at_rest)
    mesh = next(obj.data for obj in root.children if obj.data.polygons)
    mesh.polygons[len(mesh.polygons) // 2].flip()
    for _ in range(2):  # the fault outlives the move
        try:
            bpy.ops.karst.check_seams()
        except RuntimeError as error:
            assert "flipped triangles: 1" in str(error)
        else:
            raise AssertionError("the check found nothing")
        yield 0.3
    picture = yield from window.screenshot("seam_fault")
    assert colour_at(window, picture, window.space.region_3d.view_location)[0] > 0.9


def scenario_an_error_in_drawing_is_reported_once(window):
    yield from frozen_terrain(window)
    bpy.context.window_manager.karst.show_overlay = True
    legend, calls = cards.legend, []

    def broken(*arguments, **options):
        calls.append(arguments)
        raise KarstError("No legend")

    cards.legend = broken
    yield from window.redraw()
    assert state.notices == ["No legend"]
    state.notices.clear()
    yield from window.redraw()
    cards.legend = legend
    assert len(calls) > 1 and not state.notices


def scenario_disabling_the_add_on_leaves_nothing_drawn(window):
    root = yield from frozen_terrain(window)
    bpy.ops.karst.freeze_plan(frozen=False)
    yield from window.until(lambda: terrain_of(root).model.plan.eyes[0][:2] != (0, 0))
    yield from window.until(lambda: terrain_of(root).at_rest)
    bare = yield from window.screenshot("overlay_off")
    session = bpy.context.window_manager.karst
    session.show_overlay = session.show_inspector = root.karst.debug_colors = True
    root.karst.show_parts = "SEAMS"
    yield from window.screenshot("overlay_seams_alone")
    registration.unregister()
    try:
        yield from window.move(window.pixel((10, 10, 0)))
        after = yield from window.screenshot("overlay_disabled")
    finally:
        registration.register()
    assert changed(window, after, bare) == 0
