"""Growing and carving cave systems, beside plain tunnels, Geometry Nodes and surveyed caves."""

import importlib
from functools import partial
from typing import Any

import numpy as np

from terrain_addon.core.caves.cave import Cave
from terrain_addon.core.caves.cave_settings import STYLES, CaveSettings
from terrain_addon.core.caves.growth import grow_caves
from terrain_addon.core.caves.passage_types import MIXED, NATURAL_ROUGHNESS
from terrain_addon.core.caves.survey import CaveNetwork
from terrain_addon.core.edits.channels import LOW
from terrain_addon.core.field.field import Field
from terrain_addon.core.generators.cliffs import Cliffs, CliffSettings
from terrain_addon.core.generators.making import bricks_in, make_parts
from terrain_addon.core.generators.shape import Shape, Surroundings
from terrain_addon.core.generators.tunnel import Tunnel, TunnelSettings
from terrain_addon.core.lattice import Lattice
from terrain_addon.core.sources.landscape import Landscape
from terrain_addon.core.steps import finished

from . import harness
from .peers import Nodes

_RADIUS, _SEEDS = 4.0, 12
_SURVEYED = {
    "Tortuosity": (1.12, 1.54),
    "Mean degree": (1.75, 2.57),
    "Orientation entropy": (0.75, 1.0),
}  # Collon and others, 2017, as corrected in 2021


def _field(seed: int = 0, preset: str = "HILLS") -> Field:
    return Field(Lattice.of_size(4096, 4096, 1.0), Landscape(preset=preset, seed=seed))


def _grow(field: Field, **settings: Any) -> CaveNetwork:
    return finished(grow_caves(field, CaveSettings((0.0, 0.0, -1000.0), **settings)))


def _carve(field: Field, shape: Shape) -> Any:
    return bricks_in(finished(make_parts(shape, Surroundings(field, ()), {})))


def _natural(field: Field, network: CaveNetwork) -> Any:
    line = np.column_stack((network.vertices, network.radii, network.shares))
    settings = TunnelSettings(profile=MIXED, radius=_RADIUS, roughness=NATURAL_ROUGHNESS)
    return _carve(field, Cave(field.lattice, [line], settings, network.edges))


def _plain(field: Field, network: CaveNetwork, radius: float, roughness: float) -> Any:
    line = np.column_stack((network.vertices, np.ones(len(network.vertices))))
    settings = TunnelSettings(profile="ARCH", radius=radius, roughness=roughness)
    return _carve(field, Tunnel(field.lattice, [line], settings, network.edges))


def _volume(bricks: Any) -> int:
    return sum(int((brick.values >= 0).sum()) for brick in bricks if brick.channel is LOW)


def _tubes_by_nodes(network: CaveNetwork, radius: float, dense: bool) -> float:
    """Time plain round tubes at 1 m: a field over a box, or spheres in a sparse volume.

    Neither is meshed, since carving gives no mesh either.
    """
    harness.empty_scene()
    nodes = Nodes()
    nodes.tree.interface.new_socket("Mesh", in_out="INPUT", socket_type="NodeSocketGeometry")
    edges = nodes("NodeGroupInput", {})[0]
    if dense:
        distance = nodes("GeometryNodeProximity", {0: edges}, target_element="EDGES")["Distance"]
        density = nodes("ShaderNodeMath", {0: radius, 1: distance}, operation="SUBTRACT")[0]
        low, high = network.vertices.min(axis=0) - 6, network.vertices.max(axis=0) + 6
        sizes = {f"Resolution {a}": int(n) for a, n in zip("XYZ", high - low, strict=True)}
        cube = {"Density": density, "Min": tuple(low), "Max": tuple(high), **sizes}
        volume = nodes("GeometryNodeVolumeCube", cube)[0]
    else:
        points = nodes("GeometryNodeSubdivideMesh", {0: edges, "Level": 3})[0]
        spheres = {0: points, "Radius": radius, "Voxel Size": 1.0}
        grid = nodes("GeometryNodePointsToSDFGrid", spheres)[0]
        volume = nodes("GeometryNodeStoreNamedGrid", {"Name": "tubes", "Grid": grid})[0]
    obj = nodes.show(volume)
    obj.data.from_pydata(network.vertices.tolist(), network.edges.tolist(), [])
    return harness.median(obj.update_tag, 3)


def _speed() -> None:
    field = _field()
    network = _grow(field, length=5000)
    growing = harness.median(lambda: _grow(_field(), length=5000), 3)
    carving = harness.median(lambda: _natural(field, network), 3)
    harness.at_most("Grow the network of 5 km of caves", growing, "Carving it", carving, 1)
    volume = _volume(_natural(field, network))
    share = volume / _volume(_plain(field, network, _RADIUS, 0))
    for kind, roughness in (("Rough", NATURAL_ROUGHNESS), ("Smooth", 0.0)):
        work = partial(_plain, field, network, _RADIUS * share**0.5, roughness)
        peer = f"{kind} plain tunnels of that volume"
        harness.at_most("Carve those caves", carving, peer, harness.median(work, 3), 2)
    length = np.linalg.norm(np.diff(network.vertices[network.edges], axis=1), axis=2).sum()
    radius = (volume / length / np.pi) ** 0.5
    for node, dense in (("a Volume Cube", True), ("Points to SDF Grid", False)):
        peer = f"Geometry Nodes: round tubes of that volume from {node}"
        theirs = _tubes_by_nodes(network, radius, dense)
        harness.faster("Carve those caves", carving, peer, theirs, 10)
    towers = _field(preset="TOWERS")
    cliffs = Cliffs(towers.lattice, np.diag([256.0, 256, 1, 1]), False, CliffSettings())
    harness.figure("Cliffs over 512 m of towers", harness.seconds(lambda: _carve(towers, cliffs)))


def _likeness() -> None:
    """Measure wild systems as surveyed caves were measured."""
    karstnet = importlib.import_module("karstnet")
    for style in STYLES:
        measures = []
        for seed in range(_SEEDS):
            network = _grow(_field(seed), style=style, seed=seed, playable=False)
            places = dict(enumerate(network.vertices.tolist()))
            graph = karstnet.KGraph(list(map(tuple, network.edges.tolist())), places, verbose=False)
            degree = graph.mean_degree_and_CV()[0]
            measures.append((graph.mean_tortuosity(), degree, graph.orientation_entropy()))
        for (name, surveyed), values in zip(_SURVEYED.items(), np.transpose(measures), strict=True):
            work = f"{name} of {_SEEDS} wild systems, {style.lower()}"
            harness.within(work, (values.min(), values.max()), "Surveyed caves", surveyed)


def run() -> None:
    _speed()
    _likeness()
