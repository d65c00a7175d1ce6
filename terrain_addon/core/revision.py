"""The revision of what Karst makes of a terrain."""

REVISION = 5
"""Raise it when a terrain comes to give other meshes, weights or tiles, or old ones are kept."""
