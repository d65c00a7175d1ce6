"""The node group that blends the layers by the chunks' weights.

files/export/engines/templates/triplanar.gdshader does the same in Godot. Change both together.
"""

import math
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any, NamedTuple

import bpy

from ...core.materials import patterns
from ...core.materials.rule import LAYERS
from ...core.sources.strata import Strata
from . import procedural
from .atlas import Atlas, layers_past_the_limit
from .graph import Graph, Value
from .layer_list import images_of
from .site import Site
from .triplanar import Sampler, own_images, projected

WEIGHTS = "karst_weights"
"""The colour attribute that holds the first four layers' shares as R, G, B and A."""

MORE_WEIGHTS = tuple(f"{WEIGHTS}_{number}" for number in (1, 2, 3, 4))
"""The vector attributes for channels 4 to 15. They have no alpha: a missing one reads as 1."""

OUTPUTS = {"Base Color": "Color", "Roughness": "Float", "Normal": "Vector"}

_START, _END = "No Layers", "All Layers"  # the names of the nodes at the ends of the three sums
_CHANNEL = "karst_channel"  # on a layer's group node

_CONTRAST = 4  # the power of a weight, which narrows the band where two layers mix
_RAGGEDNESS = 48  # how far noise moves that band
_HEIGHT_BLEND = 8  # how far a layer's height does


class Finish(NamedTuple):
    """What one layer looks like at the site."""

    colour: Value
    roughness: Value
    tilt: Value  # added to the normal
    height: Value | None  # from 0 to 1


def new_group() -> Any:
    group: Any = bpy.data.node_groups.new("Karst Layers", "ShaderNodeTree")
    for name, kind in OUTPUTS.items():
        group.interface.new_socket(name, in_out="OUTPUT", socket_type=f"NodeSocket{kind}")
    return group


def build(
    group: Any, layers: Sequence[Any], unit: float, strata: Strata, voxel_size: float
) -> None:
    """Replace the group's nodes by those for `layers`, where a Blender unit is `unit` m."""
    _clear(group)
    g = Graph(group)
    site = Site(g, unit, strata, voxel_size)
    images = {layer.channel: images_of(layer) for layer in layers}
    atlas = Atlas(layers_past_the_limit(images, _own_image_count(layers)))
    shares = _shares(g, max(images) + 1)
    luck = g.vector("MULTIPLY_ADD", site.patches, (_RAGGEDNESS,) * 3, (-_RAGGEDNESS / 2,) * 3)
    # Blender's time to add a node grows with the tree, so a large one is cut into a group a layer.
    is_large = len(layers) > len(LAYERS) or any(
        x.hide_repeats and images[x.channel] for x in layers
    )
    sums = _named(_START, [g.join(0, 0, 0) for _ in range(3)])
    for layer in layers:
        own = Graph(bpy.data.node_groups.new("Karst Layer", "ShaderNodeTree")) if is_large else g
        if is_large:  # This also makes the sums its first three inputs.
            own.fence(own.vector("ADD", own.vector("ADD", *sums[:2]), sums[2]))
        is_packed = layer.channel in atlas
        sample = partial(atlas.sample, own, layer.channel) if is_packed else own_images(own, layer)
        finish = _with_strata(own, site, layer, _finish(own, site, layer, sample))
        weight = _weight(own, layer.channel, shares[layer.channel], luck, finish.height)
        parts = finish.colour, own.scaled(finish.tilt, layer.bump), own.join(finish.roughness, 1)
        sums = [own.vector("MULTIPLY_ADD", p, weight, s) for p, s in zip(parts, sums, strict=True)]
        if is_large:
            sums = g.call(own, sums)
            sums[0].node[_CHANNEL] = layer.channel
    sums = _named(_END, [g.vector("ADD", each, (0, 0, 0)) for each in sums])
    total = g.split(sums[2])[1]
    colour, tilt, rough = (g.vector("DIVIDE", part, total) for part in sums)
    # Only the part along the surface counts, so that no tilt turns a normal into the rock.
    along = g.vector("SUBTRACT", tilt, g.vector("PROJECT", tilt, site.normal))
    spaces = {"vector_type": "NORMAL", "convert_from": "OBJECT", "convert_to": "WORLD"}
    facing = g.node("ShaderNodeVectorTransform", {0: g.vector("ADD", site.normal, along)}, **spaces)
    normal = g.vector("NORMALIZE", facing.outputs[0])
    g.node("NodeGroupOutput", {0: colour, 1: g.split(rough)[0], 2: normal})


def link_layers(group: Any, channels: Collection[int]) -> None:
    """Lead the sums through these layers' nodes alone. No renderer compiles the others.

    This makes no new data, so it is safe outside an undo step.
    """
    starts, ends = ([group.nodes.get(f"{end} {i}") for i in range(3)] for end in (_START, _END))
    if not all(starts + ends):
        return
    sums = [node.outputs[0] for node in starts]
    for node in group.nodes:
        if node.get(_CHANNEL) in channels:
            for index in range(3):
                group.links.new(sums[index], node.inputs[index])
            sums = list(node.outputs)
    if sums[0].node != starts[0]:  # else the layers have no nodes of their own
        for socket, node in zip(sums, ends, strict=True):
            group.links.new(socket, node.inputs[0])


def _named(name: str, sockets: list[Value]) -> list[Value]:
    for index, socket in enumerate(sockets):
        socket.node.name = f"{name} {index}"
    return sockets


def _clear(group: Any) -> None:
    """Remove the nodes, and the layers' groups unless a copy of this one still uses them."""
    inner = {node.node_tree for node in group.nodes if node.type == "GROUP" and node.node_tree}
    group.nodes.clear()
    if unused := [tree for tree in inner if not tree.users and not tree.library]:
        bpy.data.batch_remove(unused)


def _weight(g: Graph, channel: int, share: Value, luck: Value, height: Value | None) -> Value:
    """Give a layer's share a narrow, ragged border. A share of 0 stays so."""
    chance = g.vector("DOT_PRODUCT", luck, luck_axis(channel))
    if height:
        chance = g.math("MULTIPLY_ADD", g.math("SUBTRACT", height, 0.5), _HEIGHT_BLEND, chance)
    sharp = g.math("POWER", g.math("MAXIMUM", share, 0), _CONTRAST)
    return g.math("MULTIPLY", sharp, g.math("EXPONENT", chance))


def luck_axis(channel: int) -> tuple[float, ...]:
    """Return the mix of the three shared noises that makes a layer's border its own."""
    if channel in LAYERS:
        return tuple(float(axis == channel) for axis in (1, 2, 3))
    return tuple(round(0.6 * math.cos(channel * turn), 3) for turn in (2.4, 1.1, 3.7))


def _own_image_count(layers: Sequence[Any]) -> int:
    drawn = {x.pattern for x in layers if not x.color_image} & patterns.PATTERNS.keys()
    drawn |= {patterns.PATTERNS[name].broad for name in drawn}
    return len(drawn) + any(layer.strata for layer in layers)


def _shares(g: Graph, width: int) -> list[Value]:
    """Return the weight of each channel, undoing `first_four`."""
    first = g.node("ShaderNodeAttribute", attribute_name=WEIGHTS).outputs["Color"]
    four = [*g.split(first), g.math("SUBTRACT", 1, g.vector("DOT_PRODUCT", first, (1, 1, 1)))]
    more: list[Value] = []
    rest = 1
    for name in MORE_WEIGHTS[: math.ceil((width - len(LAYERS)) / 3)]:
        three = g.node("ShaderNodeAttribute", attribute_name=name).outputs["Vector"]
        more += g.split(three)
        rest = g.math("SUBTRACT", rest, g.vector("DOT_PRODUCT", three, (1, 1, 1)))
    return [g.math("MULTIPLY", share, rest) for share in four] + more if more else four


def _finish(g: Graph, site: Site, layer: Any, sample: Sampler) -> Finish:
    """Take each part from the layer's image if it has one, and else from its pattern."""
    scale = layer.scale * site.unit
    images = projected(g, site, layer, sample) if images_of(layer) else {}
    if "color" in images:
        mottle = site.warm_mottle if layer.hide_repeats else site.mottle
        colour, tilt, height = g.vector("MULTIPLY", images["color"], mottle), (0, 0, 0), None
    else:
        if layer.pattern in procedural.PATTERNS:
            patches = procedural.Patches(site.wide, site.near)
            tint, tilt = procedural.PATTERNS[layer.pattern](g, site.place, scale, patches)
            height = None
        else:
            tint, tilt, height = _drawn_pattern(g, site, layer, scale)
        colour = g.vector("MULTIPLY", tint, tuple(layer.color))
    roughness = images.get("roughness", layer.roughness)
    return Finish(colour, roughness, images.get("normal", tilt), images.get("height", height))


def _drawn_pattern(g: Graph, site: Site, layer: Any, scale: float) -> tuple[Value, Value, Value]:
    """Return the tint, the tilt and the height of a pattern that is a picture."""
    kind = patterns.PATTERNS[layer.pattern]
    fine, broad = site.texel(g, layer.pattern, scale), site.broad(kind.broad)
    height = g.math(
        "MULTIPLY_ADD", g.math("SUBTRACT", broad.height, 0.5), kind.broad_tilt, fine.height
    )
    patch = g.math(
        "MULTIPLY_ADD", site.near[layer.channel % 3], 0.7, site.wide[(layer.channel + 1) % 3]
    )
    varied = g.remap(g.math("MULTIPLY_ADD", height, 0.15, patch), 0.85, 1.1, 0, 1)
    shade = g.math("MULTIPLY_ADD", broad.shade, kind.broad_shade, 1 - kind.broad_shade)
    shade = g.math(
        "MULTIPLY",
        g.math("MULTIPLY", shade, fine.shade),
        g.math("POWER", site.mottle, min(3 * kind.broad_shade, 1)),
    )
    lean = g.vector("MULTIPLY_ADD", broad.lean, (kind.broad_tilt,) * 3, fine.lean)
    return (
        g.scaled(g.mix(varied, (1, 1, 1), tuple(layer.variation)), shade),
        site.tilt(g, lean),
        height,
    )


def _with_strata(g: Graph, site: Site, layer: Any, finish: Finish) -> Finish:
    if not layer.strata:
        return finish
    shade, varied, lean, steep = site.beds
    amount = g.math("MULTIPLY", steep, layer.strata)
    # The variation is applied about its middle, so that the strata keep the layer's mean colour.
    middle = [(1 + part) / 2 * patterns.MEAN_SHADE for part in layer.variation]
    tint = g.vector(
        "DIVIDE", g.scaled(g.mix(varied, (1, 1, 1), tuple(layer.variation)), shade), middle
    )
    colour = g.vector("MULTIPLY", finish.colour, g.mix(amount, (1, 1, 1), tint))
    ledge = g.join(0, 0, g.math("MULTIPLY", g.math("MULTIPLY_ADD", lean, 2, -1), amount))
    return finish._replace(colour=colour, tilt=g.vector("ADD", finish.tilt, ledge))
