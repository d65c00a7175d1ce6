"""The nodes that all layers share. Each is made once, when a layer first needs it."""

from functools import cached_property
from typing import NamedTuple

from ...core.materials.patterns import (
    BROAD_SCALES,
    MEAN_SHADE,
    strata_texels,
    texels,
)
from ...core.sources.strata import Strata
from ...core.sources.thin_beds import repeats_in_period
from .graph import Graph, Value
from .pictures import packed_image

BEDDING = "karst_bedding"
"""The attribute that holds how far a vertex's height in the strata is above its z."""

_SHARPNESS = 6


class Texel(NamedTuple):
    shade: Value  # about 1 on average
    height: Value  # about 0.5 on average
    lean: Value  # the normal's x and y in the picture, as a vector


class Site:
    """A site is the point being shaded, in metres in the root's space.

    A method that takes a graph adds its nodes to that one, which is a layer's own.
    """

    def __init__(self, g: Graph, unit: float, strata: Strata, voxel_size: float) -> None:
        self.g, self.unit, self._strata, self._voxel_size = g, unit, strata, voxel_size
        coordinates = g.node("ShaderNodeTexCoord").outputs
        self._object, self.normal = coordinates["Object"], coordinates["Normal"]
        self.place = self._object if unit == 1 else g.scaled(self._object, unit)
        # Noise varies all layers, from a few metres up to a hillside.
        wide, near = g.noise(self.place, 160, 3, 0.7)[1], g.noise(self.place, 6, 5, 0.72)[1]
        self.wide, self.near, self.patches = g.split(wide), g.split(near), g.mix(0.75, wide, near)
        self._broad: dict[str, Texel] = {}

    @cached_property
    def mottle(self) -> Value:
        """A slow change of brightness, which hides the repeats of an image from afar."""
        g = self.g
        return g.remap(g.math("MULTIPLY_ADD", self.near[1], 0.5, self.wide[2]), 0.5, 1, 0.8, 1.2)

    @cached_property
    def warm_mottle(self) -> Value:
        """The same, stronger and warmer where it is bright. A photograph is one tone from afar."""
        return self.g.vector("MULTIPLY_ADD", self.mottle, (3.6, 2.6, 2.2), (-2.6, -1.6, -1.2))

    @cached_property
    def sides(self) -> list[Value]:
        """The shares of the projections along x, y and z."""
        g = self.g
        facing = g.split(g.vector("ABSOLUTE", self.normal))
        shares = g.join(*(g.math("POWER", part, _SHARPNESS) for part in facing))
        return list(g.split(g.vector("DIVIDE", shares, g.vector("DOT_PRODUCT", shares, (1, 1, 1)))))

    def texel(self, g: Graph, pattern: str, scale: float, place: Value = None) -> Texel:
        """Read a built-in pattern, of which one repeat is `scale` wide."""
        image = packed_image(pattern, f"Karst {pattern.title()}", lambda: texels(pattern))
        at = g.scaled(place or self._bent, 1 / scale)
        box = {"image": image, "projection": "BOX", "projection_blend": 0.3}
        colour, north = g.node("ShaderNodeTexImage", {0: at}, **box).outputs
        shade, height, east = g.split(colour)
        lean = g.vector("MULTIPLY_ADD", g.join(east, north), (2, 2, 0), (-1, -1, 0))
        return Texel(g.math("DIVIDE", shade, MEAN_SHADE), height, lean)

    def broad(self, pattern: str) -> Texel:
        """Read a pattern's two enlargements together."""
        if pattern not in self._broad:
            g = self.g
            a, b = (self.texel(g, pattern, s, self._bend(3 * s)) for s in BROAD_SCALES[pattern])
            self._broad[pattern] = Texel(
                g.math("MULTIPLY", a.shade, b.shade),
                g.math("MULTIPLY", g.math("ADD", a.height, b.height), 0.5),
                g.vector("ADD", a.lean, b.lean),
            )
        return self._broad[pattern]

    def tilt(self, g: Graph, lean: Value) -> Value:
        """Turn a `Texel`'s lean into the root's space, as Blender's box projection lays images."""
        return g.blend(list(g.split(lean)[:2]), self._axes)

    @cached_property
    def beds(self) -> tuple[Value, ...]:
        """The strata's shade, variation and lean here, and how steep the ground is, from 0 to 1."""
        g, strata = self.g, self._strata
        offset = g.node("ShaderNodeAttribute", attribute_name=BEDDING).outputs["Fac"]
        level = g.math("ADD", g.split(self._object)[2], offset)
        level = g.math(
            "MULTIPLY_ADD", g.math("SUBTRACT", self.near[0], 0.5), 1.2 / self.unit, level
        )
        image = packed_image(f"strata {strata.seed}", "Karst Strata", lambda: strata_texels(strata))
        at = g.join(g.math("DIVIDE", level, strata.period), 0.5)
        finer = g.vector("MULTIPLY", at, (repeats_in_period(strata, self._voxel_size), 1, 1))
        thick, thin = (g.node("ShaderNodeTexImage", {0: v}, image=image) for v in (at, finer))
        shade, varied, lean = g.split(thick.outputs["Color"])
        # Thin beds fade in and out along a cliff, or they would look ruled.
        ledge = g.math("MULTIPLY_ADD", thin.outputs["Alpha"], 1 / MEAN_SHADE, -1)
        ledge = g.math("MULTIPLY", ledge, g.remap(self.near[2], 0.38, 0.6, 0.3, 1.6))
        steep = g.remap(g.math("ABSOLUTE", g.split(self.normal)[2]), 0.97, 0.75, 0, 1)
        shade = g.math("MULTIPLY_ADD", shade, g.math("MAXIMUM", ledge, -0.85), shade)
        return shade, varied, g.math("MULTIPLY_ADD", ledge, 0.6, lean), steep

    @cached_property
    def _bent(self) -> Value:
        return self._bend(8)

    def _bend(self, size: float) -> Value:
        """Push the place about by waves, so that no two repeats line up."""
        g, (x, y, z) = self.g, self.g.split(self.place)
        slow = g.vector(
            "MULTIPLY_ADD", g.join(z, x, y), (1.9 / size,) * 3, g.scaled(self.place, 1.3 / size)
        )
        phase = g.vector(
            "MULTIPLY_ADD", g.vector("SINE", slow), (2, 2, 2), g.scaled(g.join(y, z, x), 3.7 / size)
        )
        return g.vector("MULTIPLY_ADD", g.vector("SINE", phase), (0.055 * size,) * 3, self.place)

    @cached_property
    def _axes(self) -> list[Value]:
        g, (x, y, z) = self.g, self.sides
        signed = g.vector("MULTIPLY", g.vector("SIGN", self.normal), g.join(x, y, z))
        east, north, up = g.split(signed)
        across = g.join(g.math("MULTIPLY", north, -1), g.math("SUBTRACT", east, up))
        return [across, g.join(z, 0, g.math("ADD", x, y))]
