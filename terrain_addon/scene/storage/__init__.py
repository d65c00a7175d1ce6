"""Edits and heightmaps in the .blend."""
