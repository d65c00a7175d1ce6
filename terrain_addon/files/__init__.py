"""Heightmaps in, tiles out."""
