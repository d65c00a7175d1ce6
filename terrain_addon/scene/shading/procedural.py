"""What each layer looks like until it is given textures."""

from typing import NamedTuple

from .graph import Graph, Value


class Pattern(NamedTuple):
    tint: Value  # multiplies the layer's colour; about 1 on average
    height: Value  # in metres


class Patches(NamedTuple):
    """Noise that all layers share, to vary them from a few metres up to a hillside."""

    wide: tuple[Value, ...]
    near: tuple[Value, ...]


def _grass(g: Graph, place: Value, scale: float, patches: Patches) -> Pattern:
    tufts = g.noise(place, scale / 7, 4, 0.85)[0]
    dry = g.remap(g.math("MULTIPLY_ADD", patches.near[0], 0.6, patches.wide[0]), 0.66, 1.0, 0, 1)
    tint = g.mix(dry, (0.62, 0.86, 0.7), (1.75, 1.3, 1.45))
    tint = g.mix(g.remap(patches.wide[1], 0.52, 0.6, 0, 0.75), tint, (0.36, 0.5, 0.5))
    tint = g.scaled(tint, g.remap(tufts, 0.33, 0.67, 0.45, 1.55))
    return Pattern(tint, g.math("MULTIPLY", tufts, scale / 14))


def _rock(g: Graph, place: Value, scale: float, patches: Patches) -> Pattern:
    crags, drift = g.noise(g.vector("MULTIPLY", place, (1, 1, 1.6)), scale * 2, 8, 0.62)
    bedded = g.vector("MULTIPLY_ADD", drift, (scale * 1.4, scale * 1.4, scale * 0.7), place)
    edge, block = g.cells(g.vector("MULTIPLY", bedded, (1, 1, 2.6)), scale * 0.7)[:2]
    beds = g.noise(g.vector("MULTIPLY", bedded, (0.04, 0.04, 1)), scale * 2, 4, 0.75)[0]
    tint = g.mix(g.remap(beds, 0.36, 0.64, 0, 1), (0.72, 0.75, 0.8), (1.3, 1.2, 1.05))
    tint = g.mix(g.remap(patches.near[1], 0.52, 0.7, 0, 0.6), tint, (0.5, 0.45, 0.36))
    shade = g.math("MULTIPLY", g.remap(edge, 0.5, 0.95, 1.05, 0.6), g.remap(block, 0, 1, 0.8, 1.2))
    tint = g.scaled(tint, g.math("MULTIPLY", shade, g.remap(crags, 0.3, 0.7, 0.7, 1.3)))
    height = g.math("MULTIPLY_ADD", edge, scale * -0.05, g.math("MULTIPLY", crags, scale * 0.3))
    return Pattern(tint, height)


def _soil(g: Graph, place: Value, scale: float, patches: Patches) -> Pattern:
    grit = g.noise(place, scale / 3, 5, 0.75)[0]
    edge, stone = g.cells(place, scale / 16)[:2]
    pebble = g.remap(g.math("MULTIPLY_ADD", stone, -0.7, edge), -0.08, 0.08, 1, 0)
    tint = g.mix(g.remap(patches.near[2], 0.35, 0.65, 0, 1), (0.7, 0.68, 0.68), (1.25, 1.25, 1.2))
    tint = g.mix(pebble, tint, (1.3, 1.55, 1.9))
    tint = g.scaled(tint, g.remap(grit, 0.3, 0.7, 0.65, 1.3))
    height = g.math("MULTIPLY_ADD", pebble, scale / 150, g.math("MULTIPLY", grit, scale / 25))
    return Pattern(tint, height)


def _snow(g: Graph, place: Value, scale: float, patches: Patches) -> Pattern:
    drifts = g.noise(g.vector("MULTIPLY", place, (1, 0.4, 1)), scale / 2, 4, 0.5)[0]
    tint = g.mix(patches.near[0], (0.88, 0.92, 0.98), (1.08, 1.06, 1.02))
    return Pattern(tint, g.math("MULTIPLY", drifts, scale / 14))


PATTERNS = (_grass, _rock, _soil, _snow)
