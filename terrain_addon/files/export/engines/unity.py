"""Unity: `_LOD0`... in one FBX a tile, in metres with Y up, and a script that builds a prefab."""

from .preset import Engine, Extra, template

UNITY = Engine(
    "Unity",
    "FBX tiles with LODs, and an editor script that builds one prefab",
    format="FBX",
    settings={"colors_type": "LINEAR"},
    extras=lambda _, ground, __: [
        Extra(f"Editor/Karst_{ground.stem}.cs", template("unity_prefab.cs", ground.stem))
    ],
)
