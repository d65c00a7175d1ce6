"""The pooled objects that show a terrain, and their meshes."""
