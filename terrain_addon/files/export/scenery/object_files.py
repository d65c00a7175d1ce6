"""Write the user's objects as plain meshes in metres, with their modifiers and their materials."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import bpy  # The wheel has `bmesh` only once this is loaded.

# isort: split
import bmesh
import numpy as np
from mathutils import Matrix, Vector

from ....core.arrays import Floats
from ....scene.scatter.sets import SourceModel
from ....scene.scatter_editing.prop_objects import starter_colour
from ....scene.transforms import unconstrained_matrix, world_matrix
from ..formats import MeshFormat
from ..safe_names import safe_name
from ..scratch_scene import ScratchData, run_exporter

_WATER = (0.02, 0.1, 0.1, 1.0)  # linear; as Blender shows a few metres of depth
_WATER_OPACITY = 0.8
_MOST_SAMPLES = 32


class PosedMesh(NamedTuple):
    name: str  # of the user's object that it comes from
    mesh: Any
    matrix: Matrix  # to the world, in Blender units


class ObjectFile:
    """This gathers the meshes of one file. Get one from `object_file`."""

    def __init__(self, data: ScratchData, unit: float) -> None:
        self._data, self._unit = data, unit
        self.scene = data.new("scenes", "Karst Export")
        self._collection = data.new("collections", "Karst Export")
        self.scene.collection.children.link(self._collection)
        self.names: list[str] = []
        self.samples: dict[str, Floats] = {}  # (n, 3) vertices of each object, in world metres
        self._water: Any = None

    def add_model(self, name: str, model: SourceModel) -> None:
        """Add a model as one mesh around the origin, which any engine can instance."""
        back = Matrix.Translation(-unconstrained_matrix(model.leader).translation)
        pieces = self._evaluate(model.parts, [unconstrained_matrix(part) for part in model.parts])
        if pieces:
            mesh = self._joined(name, [(piece.mesh, back @ piece.matrix) for piece in pieces])
            self._add(name, mesh)

    def add_objects(self, objects: Sequence[Any], origin: Sequence[float], suffix: str) -> None:
        """Add objects where they stand, measured from `origin` in metres. Copies share a mesh."""
        meshes: dict[Any, Any] = {}
        for index, piece in enumerate(self._evaluate(objects, [*map(world_matrix, objects)])):
            name = f"{safe_name(piece.name)}_{index}"
            if piece.mesh not in meshes:
                meshes[piece.mesh] = self._joined(name, [(piece.mesh, Matrix.Identity(4))])
            matrix = piece.matrix.copy()
            matrix.translation = matrix.translation * self._unit - Vector(origin)
            self._add(name + suffix, meshes[piece.mesh]).matrix_world = matrix
            vertices = meshes[piece.mesh].vertices
            chosen = range(0, len(vertices), 1 + len(vertices) // _MOST_SAMPLES)
            self.samples[name] = np.add([matrix @ vertices[index].co for index in chosen], origin)

    def _add(self, name: str, mesh: Any) -> Any:
        item = self._data.new("objects", name, mesh)
        self._collection.objects.link(item)
        self.names.append(name)
        return item

    def _evaluate(self, objects: Sequence[Any], matrices: Sequence[Matrix]) -> list[PosedMesh]:
        """Evaluate copies in a scene of their own, since Blender skips hidden objects."""
        found, meshes = [], dict[int, Any]()
        with ScratchData() as copies:
            scene, names = copies.new("scenes", "Karst Posing"), {}
            scene.frame_current = bpy.context.scene.frame_current  # type: ignore[union-attr]
            for original, matrix in zip(objects, matrices, strict=True):
                copy = copies.adopt(original.copy())
                copy.animation_data_clear()
                copy.constraints.clear()
                copy.parent, copy.hide_viewport, names[copy] = None, False, original.name
                copy.matrix_world = matrix
                scene.collection.objects.link(copy)
            scene.view_layers[0].update()
            depsgraph = scene.view_layers[0].depsgraph
            for instance in depsgraph.object_instances:
                shown = instance.object
                if shown.type != "MESH" or not shown.data.polygons:
                    continue  # The mesh of a curve or a text comes as an instance of it.
                key = shown.data.as_pointer()
                if key not in meshes:
                    meshes[key] = self._data.adopt(bpy.data.meshes.new_from_object(shown))
                source = (instance.parent if instance.is_instance else shown).original
                found.append(PosedMesh(names[source], meshes[key], instance.matrix_world.copy()))
        return sorted(found, key=lambda piece: piece.name)

    def _joined(self, name: str, pieces: list[tuple[Any, Matrix]]) -> Any:
        whole, mesh = bmesh.new(), self._data.new("meshes", name)
        materials: dict[Any, int] = {}
        for source, matrix in pieces:
            piece = self._data.adopt(source.copy())
            piece.transform(Matrix.Scale(self._unit, 4) @ matrix)
            if matrix.is_negative:
                piece.flip_normals()
            slots = [materials.setdefault(m, len(materials)) for m in piece.materials or [None]]
            indices = np.empty(len(piece.polygons), np.int32)
            piece.polygons.foreach_get("material_index", indices)
            piece.polygons.foreach_set(
                "material_index", np.array(slots, np.int32).take(indices, mode="clip")
            )
            whole.from_mesh(piece)
        for material in materials:
            mesh.materials.append(self._plain_water() if _is_our_water(material) else material)
        whole.to_mesh(mesh)
        whole.free()
        for slot in range(len(materials)):
            if colour := starter_colour(mesh, slot):  # no exporter can follow their nodes either
                mesh.materials[slot], shader = self._data.new_material(f"{name}_{slot}")
                shader.inputs["Base Color"].default_value = colour
                shader.inputs["Roughness"].default_value = 0.9
        return mesh

    def _plain_water(self) -> Any:
        """No exporter can follow the nodes of Karst's water, so it goes as one clear colour."""
        if not self._water:
            self._water, shader = self._data.new_material("KarstWater")
            shader.inputs["Base Color"].default_value = _WATER
            shader.inputs["Alpha"].default_value = _WATER_OPACITY
            shader.inputs["Roughness"].default_value = 0.08
        return self._water

    def write(self, path: Path, file_format: MeshFormat, settings: dict[str, Any]) -> None:
        # An engine's settings for the GLB exporter are those of the ground, which has no material.
        by_format = {"FBX": settings | {"path_mode": "COPY", "embed_textures": True}}
        run_exporter(file_format, path, self.scene, by_format.get(file_format.label, {}))


@contextmanager
def object_file(unit: float) -> Iterator[ObjectFile]:
    """Give an empty file's contents, and leave the .blend as it was afterwards."""
    with ScratchData() as data:
        yield ObjectFile(data, unit)


def _is_our_water(material: Any) -> bool:
    return bool(material and "karst_water" in material)
