"""Every operator and property explains itself."""

import re

import bpy

# A number with no unit of Blender's must say in its tooltip what it counts.
COUNTS = re.compile("share|multipl|chunks|milliseconds", re.IGNORECASE)


def karst_structs():
    groups = [cls for cls in bpy.types.PropertyGroup.__subclasses__() if cls.is_registered]
    ours = [cls.bl_rna for cls in groups if "terrain_addon" in cls.__module__]
    return ours + [getattr(bpy.ops.karst, name).get_rna_type() for name in dir(bpy.ops.karst)]


def properties():
    return [
        (f"{struct.identifier}.{prop.identifier}", prop)
        for struct in karst_structs()
        for prop in struct.properties
        if prop.is_runtime and not prop.is_hidden
    ]


def test_everything_has_a_tooltip(blender):
    assert len(properties()) > 100
    assert [name for name, prop in properties() if not prop.description] == []
    operators = [getattr(bpy.types, f"KARST_OT_{name}") for name in dir(bpy.ops.karst)]
    assert [each for each in operators if not (each.__doc__ or "description" in vars(each))] == []


def test_every_real_number_has_a_unit_or_is_a_share(blender):
    bare = [
        name
        for name, prop in properties()
        if prop.type == "FLOAT" and prop.unit == prop.subtype == "NONE"
        if not COUNTS.search(f"{prop.name} {prop.description}")
    ]
    assert not bare, " ".join(bare)
