"""The only code that writes Blender data."""
