"""From the field and a chunk's spec to triangles that match every neighbour's."""
