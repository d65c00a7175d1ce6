"""The terrain itself, in NumPy and the standard library alone. Nothing here imports Blender."""
