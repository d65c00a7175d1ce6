"""Turn a GLB file of models into one of their instances, by `EXT_mesh_gpu_instancing`.

Blender's exporter can write that extension too, but it needs an object for each instance.
"""

import json
import struct
from collections.abc import Sequence

import numpy as np

from ....core.arrays import Floats
from .batches import InstanceBatch

_EXTENSION, _FLOAT = "EXT_mesh_gpu_instancing", 5126


def with_instances(glb: bytes, batches: list[InstanceBatch], location: Sequence[float]) -> bytes:
    """Give each batch a node at `location`, in place of the nodes that are named after models."""
    (length,) = struct.unpack_from("<I", glb, 12)
    document, binary = json.loads(glb[20 : 20 + length]), bytearray(glb[28 + length :])

    def accessor(rows: Floats) -> int:
        content = rows.astype("<f4").tobytes()
        views, accessors = document["bufferViews"], document["accessors"]
        shape = {"componentType": _FLOAT, "count": len(rows), "type": f"VEC{rows.shape[1]}"}
        accessors.append({"bufferView": len(views), **shape})
        views.append({"buffer": 0, "byteOffset": len(binary), "byteLength": len(content)})
        binary.extend(content)
        return len(accessors) - 1

    meshes = {node["name"]: node["mesh"] for node in document["nodes"]}
    document["nodes"] = []
    for batch in batches:
        rows = (*batch.with_y_up(), np.repeat(batch.scales[:, None], 3, axis=1))
        columns = zip(("TRANSLATION", "ROTATION", "SCALE"), map(accessor, rows), strict=True)
        document["nodes"].append(
            {
                "name": batch.name,
                "mesh": meshes[batch.model],
                "translation": [location[0], location[2], -location[1]],
                "extensions": {_EXTENSION: {"attributes": dict(columns)}},
                "extras": batch.settings,
            }
        )
    document["scenes"][0]["nodes"] = list(range(len(batches)))
    document.setdefault("extensionsUsed", []).append(_EXTENSION)
    document["buffers"][0]["byteLength"] = len(binary)
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(binary), b"BIN\0") + binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
