"""The settings that steer renders."""

from bpy.props import EnumProperty, FloatProperty


class RenderSettings:
    """Mixed into `root.karst`."""

    render_plan: EnumProperty(
        name="Build For",
        description="Which plan a render shows",
        items=(
            ("CAMERA", "Camera", "Build each frame for the render camera. Keeps Lock Interface on"),
            ("VIEWPORT", "Viewport", "Render the plan that the viewport shows"),
        ),
        options=set(),
    )
    facet_size: FloatProperty(
        name="Facet Size",
        description=(
            "The widest that a cell of rough ground may look in a render, down to one voxel. "
            "Half the size takes up to four times the triangles"
        ),
        subtype="PIXEL",
        default=4.0,
        min=0.5,
        soft_min=1.0,
        soft_max=32.0,
        max=1000.0,
        step=100,
        precision=1,
        options=set(),
    )
