"""What the user does with scatter sets, and what happens to them at Blender's events."""
