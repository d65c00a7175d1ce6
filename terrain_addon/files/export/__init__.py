"""Meshes out: tiles with LOD chains for game engines, or the chunks as they are shown."""
