"""What each layer looks like until it is given textures."""

from typing import NamedTuple

from .graph import Graph, Value


class Pattern(NamedTuple):
    tint: Value  # multiplies the layer's colour; about 1 on average
    height: Value  # in metres
    tilt: Value = None  # added to the normal


class Patches(NamedTuple):
    """Noise that all layers share, to vary them from a few metres up to a hillside."""

    wide: tuple[Value, ...]
    near: tuple[Value, ...]


def _grass(g: Graph, place: Value, scale: float, patches: Patches) -> Pattern:
    tufts = g.noise(place, scale / 8, 3, 0.9)[0]
    dry = g.remap(g.math("MULTIPLY_ADD", patches.near[0], 0.6, patches.wide[0]), 0.68, 0.98, 0, 1)
    tint = g.mix(dry, (0.66, 0.86, 0.75), (1.7, 1.25, 1.5))
    scrub = g.math("MULTIPLY_ADD", patches.near[2], 0.6, patches.wide[1])
    tint = g.mix(g.remap(scrub, 0.84, 0.9, 0, 0.8), tint, (0.34, 0.46, 0.48))
    tint = g.scaled(tint, g.remap(tufts, 0.33, 0.67, 0.55, 1.45))
    return Pattern(tint, g.math("MULTIPLY", tufts, scale / 28))


def _rock(g: Graph, place: Value, scale: float, patches: Patches) -> Pattern:
    """Beds, broken into buttresses and blocks that each face their own way."""
    crags = g.noise(place, scale / 3, 5, 0.68)[0]
    bent = g.vector("MULTIPLY_ADD", g.join(*patches.near), (scale * 0.55,) * 3, place)
    buttress = g.cells(g.vector("MULTIPLY", bent, (1, 1, 0.55)), scale * 2.2)[1]
    edge, block = g.cells(g.vector("MULTIPLY", bent, (1, 1, 2.4)), scale * 0.55)[:2]
    beds = g.noise(g.vector("MULTIPLY", bent, (0.05, 0.05, 1)), scale * 2, 3, 0.75)[0]
    tint = g.mix(g.remap(beds, 0.38, 0.62, 0, 1), (0.7, 0.71, 0.74), (1.35, 1.25, 1.08))
    tint = g.mix(g.remap(patches.near[1], 0.52, 0.66, 0, 0.7), tint, (0.5, 0.46, 0.34))
    facet = g.vector("SUBTRACT", g.mix(0.45, buttress, block), (0.5, 0.5, 0.5))
    shade = g.math("MULTIPLY_ADD", facet, 1.3, g.remap(edge, 0.55, 0.95, 1.05, 0.6))
    tint = g.scaled(tint, g.math("MULTIPLY", shade, g.remap(crags, 0.32, 0.68, 0.65, 1.35)))
    return Pattern(tint, g.math("MULTIPLY", crags, scale / 18), g.scaled(facet, 1.3))


def _soil(g: Graph, place: Value, scale: float, patches: Patches) -> Pattern:
    grit = g.noise(place, scale / 4, 4, 0.8)[0]
    edge, stone, centre = g.cells(place, scale / 14)[:3]
    pebble = g.remap(g.math("MULTIPLY_ADD", stone, -0.55, edge), 0, 0.06, 1, 0)
    tint = g.mix(g.remap(patches.near[2], 0.35, 0.65, 0, 1), (0.7, 0.68, 0.68), (1.25, 1.25, 1.2))
    tint = g.mix(pebble, tint, (1.0, 1.2, 1.45))
    tint = g.scaled(tint, g.remap(grit, 0.3, 0.7, 0.65, 1.3))
    dome = g.scaled(g.vector("SUBTRACT", place, centre), g.math("MULTIPLY", pebble, 18 / scale))
    return Pattern(tint, g.math("MULTIPLY", grit, scale / 35), dome)


def _snow(g: Graph, place: Value, scale: float, patches: Patches) -> Pattern:
    drifts = g.noise(g.vector("MULTIPLY", place, (1, 0.4, 1)), scale / 2, 2, 0.5)[0]
    tint = g.mix(patches.near[0], (0.88, 0.92, 0.98), (1.08, 1.06, 1.02))
    return Pattern(tint, g.math("MULTIPLY", drifts, scale / 14))


PATTERNS = (_grass, _rock, _soil, _snow)
