"""The settings that steer the policy."""

import bpy
from bpy.props import CollectionProperty, FloatProperty, IntProperty

from ..core.lattice import Lattice
from ..core.policy.settings import MAX_EDIT_LOD, Settings
from .changes import on_change
from .pins import KarstPin, pins_of
from .rendering.stored_bake import baked_shot
from .roots import settings_of


class PolicySettings:
    """Mixed into `root.karst`."""

    ring_size: FloatProperty(
        name="Ring Size",
        description=(
            "How far full resolution reaches from the view, in chunks of 32 voxels. "
            "Each further ring reaches twice as far"
        ),
        default=Settings.ring_size,
        min=0.5,
        soft_max=6.0,
        max=16.0,
        step=50,
        precision=1,
        options=set(),
        update=on_change,
    )
    edit_lod: IntProperty(
        name="Edit LOD",
        description=(
            "The coarsest LOD of edited ground. At 1, a tunnel 4 voxels wide stays open "
            "from any distance, and each step up doubles that width"
        ),
        default=Settings.edit_lod,
        min=0,
        max=MAX_EDIT_LOD,
        options=set(),
        update=on_change,
    )
    time_budget: FloatProperty(
        name="Budget (ms)",
        description="Milliseconds of each update that may go to following the view",
        default=8.0,
        min=1.0,
        max=1000.0,
        step=100,
        precision=0,
        options=set(),
    )
    pins: CollectionProperty(name="Pins", description="Regions held at one LOD", type=KarstPin)
    active_pin: IntProperty(
        name="Active Pin", description="The pin that the panel shows", min=0, options=set()
    )


def policy_of(root: bpy.types.Object, lattice: Lattice) -> Settings:
    settings = settings_of(root)
    pins, shot = pins_of(root, lattice), baked_shot(root, lattice)
    return Settings(settings.ring_size, settings.edit_lod, pins, shot)
