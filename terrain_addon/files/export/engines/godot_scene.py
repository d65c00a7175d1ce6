"""The Godot scene that assembles the tiles.

It is the user's scene as much as ours, so an export edits it in place. It adds and removes tiles
and sets their ranges, and leaves every other node, resource and property as it finds it.
"""

import math
import re
from dataclasses import dataclass

from ..folder import Json

MARK = "metadata/karst_terrain"
_HAS_NAVIGATION = "metadata/karst_navigation"
_NAVIGATION_CELL = 0.25  # metres; the default of Godot's navigation map, which a mesh must match
_DOUBLE_SIDED = "2"  # GeometryInstance3D.SHADOW_CASTING_SETTING_DOUBLE_SIDED
_OUR_SCENES = r"(x\d+_y\d+|props|water)\.glb|(heightmap|player|shade|x\d+_y\d+_scatter)\.tscn"
_KINDS = ("gd_scene", "ext_resource", "sub_resource", "node", "connection", "editable")
# Strings are matched too, since a line of a built-in script may look like a heading.
_HEADING_OR_STRING = re.compile(
    rf'^\[({"|".join(_KINDS)}) .*\]$|"(?:[^"\\]|\\[\s\S])*"', re.MULTILINE
)


@dataclass(eq=False)
class _SceneSection:
    kind: str
    heading: str
    body: str = "\n"

    def attribute(self, key: str) -> str:
        """Return a value of the heading as written, with its escapes, or a resource's id."""
        found = re.search(rf' {key}=(?:ExtResource\()?"((?:[^"\\]|\\.)*)"', self.heading)
        return found[1] if found else ""

    @property
    def path(self) -> str:
        return f"{self.attribute('parent')}/{self.attribute('name')}".removeprefix("./")

    def set(self, key: str, value: str) -> None:
        self.body, found = re.subn(rf"(?m)^{key} = .*$", f"{key} = {value}", self.body, count=1)
        if not found:
            self.body = f"\n{key} = {value}{self.body}"


def new_scene(stem: str) -> str:
    return f'[gd_scene format=3]\n\n[node name="{stem}" type="Node3D"]\n{MARK} = true\n'


def update_scene(text: str, stem: str, tiles: list[Json], material: str, scenes: list[str]) -> str:
    """Return the scene's text with exactly these tiles, and these of the export's other scenes."""
    scene = _GodotScene(text)
    wanted = {tile["file"] for tile in tiles} | set(scenes)
    for file in list(scene.resources):
        if re.fullmatch(f"{stem}_({_OUR_SCENES})", file) and file not in wanted:
            scene.remove_tile(file)
    material_id = scene.resource("Material", material)
    for tile in tiles:
        scene.place_tile(tile, material_id)
    for file in scenes:
        scene.instances_of(file)
    return str(scene)


def with_navigation(text: str, stem: str, player: Json) -> str:
    """Add a navigation region that bakes the level's colliders. It is the user's from then on."""
    if _HAS_NAVIGATION in text:
        return text
    scene = _GodotScene(text)
    scene.add_navigation(stem, player)
    return str(scene)


class _GodotScene:
    def __init__(self, text: str) -> None:
        marks = [match for match in _HEADING_OR_STRING.finditer(text) if match[1]]
        ends = [match.start() for match in marks[1:]] + [len(text)]
        self.sections = [
            _SceneSection(match[1], match[0], text[match.end() : end].rstrip("\n") + "\n")
            for match, end in zip(marks, ends, strict=True)
        ]
        self.gone: set[_SceneSection] = set()
        self.resources = {s.attribute("path").split("/")[-1]: s for s in self._all("ext_resource")}
        self.nodes = {s.path: s for s in self._all("node")}
        self.editable = {s.attribute("path"): s for s in self._all("editable")}
        # Tiles are found by their file, since the user may have moved or renamed their nodes.
        self.instances: dict[str, list[_SceneSection]] = {}
        self.children: dict[str, list[_SceneSection]] = {}
        for node in self._all("node"):
            self.instances.setdefault(node.attribute("instance"), []).append(node)
            self.children.setdefault(node.attribute("parent"), []).append(node)

    def __str__(self) -> str:
        kept = (s for kind in _KINDS for s in self._all(kind) if s not in self.gone)
        return "\n".join(section.heading + section.body for section in kept)

    def _all(self, kind: str) -> list[_SceneSection]:
        return [section for section in self.sections if section.kind == kind]

    def _add(self, kind: str, attributes: str) -> _SceneSection:
        self.sections.append(_SceneSection(kind, f"[{kind} {attributes}]"))
        return self.sections[-1]

    def resource(self, kind: str, file: str) -> str:
        """Return the id of a file beside the scene, and add it to the resources if it is new."""
        if file not in self.resources:
            attributes = f'type="{kind}" path="{file}" id="{file.replace(".", "_")}"'
            self.resources[file] = self._add("ext_resource", attributes)
        return self.resources[file].attribute("id")

    def add_navigation(self, stem: str, player: Json) -> None:
        root, group, cell = self._all("node")[0], f"{stem}_level", _NAVIGATION_CELL
        root.set(_HAS_NAVIGATION, "true")
        if " groups=[" in root.heading:
            root.heading = root.heading.replace(" groups=[", f' groups=["{group}", ')
        else:
            root.heading = f'{root.heading[:-1]} groups=["{group}"]]'
        settings = {
            "geometry_parsed_geometry_type": 1,  # static colliders, since meshes have several LODs
            "geometry_source_geometry_mode": 1,  # a group's nodes with their children
            "geometry_source_group_name": f'&"{group}"',
            "agent_radius": math.ceil(player["radius"] / cell) * cell,
            "agent_height": math.ceil(player["height"] / cell) * cell,
            # The baker takes the rise from one cell of a slope to the next for a step.
            "agent_max_climb": max(player["step"] // cell, math.ceil(math.tan(player["slope"])) + 1)
            * cell,
            "agent_max_slope": round(math.degrees(player["slope"]), 1),
        }
        mesh = self._add("sub_resource", 'type="NavigationMesh" id="karst_navigation"')
        for key, value in settings.items():
            mesh.set(key, str(value))
        region = self._add("node", f'name="{stem}_navigation" type="NavigationRegion3D" parent="."')
        region.set("navigation_mesh", 'SubResource("karst_navigation")')

    def instances_of(self, file: str) -> list[_SceneSection]:
        """Return the nodes that show a file, and add one of the file's name if there is none."""
        resource, name = self.resource("PackedScene", file), file.partition(".")[0]
        if nodes := self.instances.get(resource):
            return nodes
        node = self.nodes.get(name) or self._add("node", "")
        node.heading = f'[node name="{name}" parent="." instance=ExtResource("{resource}")]'
        return [node]

    def place_tile(self, tile: Json, material_id: str) -> None:
        for node in self.instances_of(tile["file"]):
            self._set_lods(node.path, tile, material_id)
            if skirt := tile.get("skirt"):
                self._set_material(self._child(node.path, skirt), material_id)
            # Without this the editor drops the LODs' settings when it saves the scene.
            if node.path not in self.editable:
                self._add("editable", f'path="{node.path}"')

    def _set_lods(self, path: str, tile: Json, material_id: str) -> None:
        self._remove_lods(path, {tile.get("skirt", ""), *(lod["node"] for lod in tile["lods"])})
        ends = [lod["distance"] for lod in tile["lods"][1:]] + [0.0]
        for lod, end in zip(tile["lods"], ends, strict=True):
            node = self._child(path, lod["node"])
            node.set("visibility_range_end", str(end))
            node.set("visibility_range_begin", str(lod["distance"]))
            # Ranges are measured from a mesh's centre. With one box, exactly one LOD shows.
            node.set("custom_aabb", _box(tile))
            # The ground is one sheet, so with one-sided shadows the sun shines into its caves.
            if "\ncast_shadow = " not in node.body:
                node.set("cast_shadow", _DOUBLE_SIDED)
            self._set_material(node, material_id)

    def _child(self, path: str, name: str) -> _SceneSection:
        found = self.nodes.get(f"{path}/{name}")
        return found or self._add("node", f'name="{name}" parent="{path}"')

    def _set_material(self, node: _SceneSection, material_id: str) -> None:
        if "\nmaterial_override = " not in node.body and "\nsurface_material" not in node.body:
            node.set("material_override", f'ExtResource("{material_id}")')

    def _remove_lods(self, path: str, kept: set[str]) -> None:
        for node in self.children.get(path, ()):
            name = node.attribute("name")
            is_override = not (node.attribute("type") or node.attribute("instance"))
            if is_override and re.search(r"_(LOD\d|skirt)$", name) and name not in kept:
                self._remove(node)

    def remove_tile(self, file: str) -> None:
        resource = self.resources.pop(file)
        self.gone.add(resource)
        for node in self.instances.get(resource.attribute("id"), ()):
            self._remove_lods(node.path, set())
            self._remove(node)
            if node.path in self.editable:
                self.gone.add(self.editable[node.path])

    def _remove(self, node: _SceneSection) -> None:
        """Remove a node. If the user has added children to it, leave an empty node for them."""
        if all(child in self.gone for child in self.children.get(node.path, ())):
            self.gone.add(node)
        else:
            name, parent = node.attribute("name"), node.attribute("parent")
            node.heading = f'[node name="{name}" type="Node3D" parent="{parent}"]'


def _box(tile: Json) -> str:
    """Return the tile's bounds in its meshes' own space, with Y up."""
    low, high = (
        [side - origin for side, origin in zip(tile["bounds"][key], tile["location"], strict=True)]
        for key in ("min", "max")
    )
    size = [b - a for a, b in zip(low, high, strict=True)]
    numbers = (low[0], low[2], -high[1], size[0], size[2], size[1])
    return f"AABB({', '.join(f'{number:.3f}' for number in numbers)})"
