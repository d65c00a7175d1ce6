"""What an export needs to know of a terrain."""

import dataclasses
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.box import Box
from ...core.edits.channels import HEIGHTS, VOLUME
from ...core.field.field import Field
from ...core.lattice import UNIT, Node, Rect, common
from ...core.materials.patterns import STAND_INS
from ...core.materials.rule import Rule
from ...core.materials.sky_view import SKY_REACH
from ...core.materials.weights import layer_weights
from ...core.meshing.mesher import mesh_region, region_specs
from ...core.meshing.surface import Surface
from ...core.tiles.chain import LodMesh
from ...scene.roots import roots_among, settings_of
from ...scene.runtime.terrain import terrain_of
from ...scene.shading.layer_list import images_of, layers_of, rule_of
from ...scene.transforms import root_matrix
from ...scene.units import metres_per_unit
from .safe_names import safe_name


@dataclass(frozen=True)
class ExportMaterial:
    """One of the terrain's material layers."""

    channel: int
    name: str = ""  # empty for a channel that no layer has
    color: tuple[float, ...] = (0.0, 0.0, 0.0)  # linear
    variation: tuple[float, ...] = (1.0, 1.0, 1.0)
    pattern: str = "EARTH"  # a key of PATTERNS
    basic_pattern: str = ""  # the one of noise nodes for which `pattern` stands in, if any
    scale: float = 1.0  # metres that one repeat of its textures covers
    roughness: float = 1.0
    bump: float = 1.0
    strata: float = 0.0
    green_down: bool = False  # its normal image follows DirectX
    hide_repeats: bool = False
    images: dict[str, Any] = dataclasses.field(default_factory=dict)  # by role

    @property
    def is_drawn(self) -> bool:
        """Whether the layer shows its pattern."""
        return "color" not in self.images


@dataclass(frozen=True)
class TerrainSnapshot:
    """A terrain as an export sees it, with every length in metres."""

    name: str
    field: Field
    matrix: Floats  # (4, 4) from the root's space to the world's, both in metres
    local_voxel: float  # a voxel's width in the root's space, in metres
    stored_id: str  # empty for a terrain that was made before stores had one
    rule: Rule
    materials: tuple[ExportMaterial, ...]  # by channel
    shown: Callable[[], dict[Node, Surface]]
    full_name: str = ""  # with its library's, if the root is linked

    @cached_property
    def stem(self) -> str:
        return safe_name(self.name)

    @cached_property
    def voxel(self) -> float:
        """Return a voxel's width in the world, in metres."""
        scale = np.linalg.norm(self.matrix[:3, :2], axis=0).max()
        return self.local_voxel * float(scale)

    @cached_property
    def longest_voxel(self) -> float:
        """Return the most metres that one voxel of error can come to, in any direction."""
        return self.local_voxel * float(np.linalg.norm(self.matrix[:3, :3], 2))

    def mesh(self, box: Rect) -> LodMesh:
        """Return the full-resolution surface over a box of voxels."""
        return self.lod_mesh_of(mesh_region(self.field, *box))

    def lod_mesh_of(self, surface: Surface) -> LodMesh:
        points = surface.points.astype(np.float32) / UNIT
        weights = layer_weights(self.field, surface, self.rule)
        return LodMesh(points, surface.normals, weights, surface.triangles)

    def unedited(self) -> "TerrainSnapshot":
        return dataclasses.replace(
            self, field=Field(self.field.lattice, self.field.source, strata=self.field.strata)
        )

    def fingerprint(self, box: Rect) -> str:
        """Return text that differs whenever edits may have changed the meshes in `box`."""
        # An edit that stays outside the box can still change the mesher of a chunk in or beside it.
        field = self.field
        text = repr(region_specs(field, box))
        text += field.fingerprint(self.rule.read_from(box, field.lattice.voxel_size))
        if sculpted := [brick.box for brick in field.bricks_over(Box.over(box).reach)]:
            # Only sculpted rock sends rays to the sky.
            lit = Box.over(common(reduce(Box.hull, sculpted).rect, box)).grown(SKY_REACH)
            text += field.fingerprint(lit.rect, (*HEIGHTS, *VOLUME))
        return text

    @cached_property
    def settings_digest(self) -> str:
        """Return a digest that differs whenever anything but edits may have changed the meshes."""
        colors = [(material.color, material.scale) for material in self.materials]
        parts = self.field.lattice, self.rule, self.matrix.tolist(), self.local_voxel, colors
        return hashlib.sha256(repr((self._landscape_digest, parts)).encode()).hexdigest()

    @property
    def terrain_id(self) -> str:
        """Tell this terrain from another of its name, whatever its .blend file is called."""
        return self.stored_id or self._landscape_digest[:16]

    @cached_property
    def _landscape_digest(self) -> str:
        source = self.field.source
        assert dataclasses.is_dataclass(source)
        digest = hashlib.sha256(type(source).__name__.encode())
        for value in (getattr(source, item.name) for item in dataclasses.fields(source)):
            digest.update(repr(np.shape(value)).encode())
            digest.update(value.data if isinstance(value, np.ndarray) else repr(value).encode())
        return digest.hexdigest()


def unit_of(root: bpy.types.Object) -> float:
    """Return the metres of a Blender unit in the terrain's scene, which may not be the open one."""
    scenes = root.users_scene
    return metres_per_unit(scenes[0] if scenes and bpy.context.scene not in scenes else None)


def root_named(full_name: str) -> bpy.types.Object:
    return next(root for root in roots_among(bpy.data.objects) if root.name_full == full_name)


def snapshot_of(root: bpy.types.Object) -> TerrainSnapshot:
    live = terrain_of(root)
    matrix = np.array(root_matrix(root), float, order="C")
    unit = unit_of(root)
    matrix[:3, 3] *= unit

    rule, materials = rule_of(root), {x.channel: _material_of(x, unit) for x in layers_of(root)}

    def shown() -> dict[Node, Surface]:
        live.model.settle()
        return {node: chunk.surface for node, chunk in live.model.chunks.items()}

    return TerrainSnapshot(
        name=root.name,
        field=live.field,
        matrix=matrix,
        local_voxel=live.field.lattice.voxel_size * unit,
        stored_id=settings_of(root).store.get("id", ""),
        rule=rule,
        materials=tuple(
            materials.get(channel) or ExportMaterial(channel) for channel in range(rule.width)
        ),
        shown=shown,
        full_name=root.name_full,
    )


def _material_of(settings: Any, unit: float) -> ExportMaterial:
    return ExportMaterial(
        channel=settings.channel,
        name=settings.name or f"Layer {settings.channel}",
        color=tuple(round(part, 6) for part in settings.color),
        variation=tuple(round(part, 6) for part in settings.variation),
        pattern=STAND_INS.get(settings.pattern, settings.pattern),
        basic_pattern=settings.pattern if settings.pattern in STAND_INS else "",
        strata=round(settings.strata, 6),
        hide_repeats=settings.hide_repeats,
        scale=round(settings.scale * unit, 6),
        roughness=round(settings.roughness, 6),
        bump=round(settings.bump, 6),
        green_down=settings.normal_format == "DIRECTX",
        images=images_of(settings),
    )
