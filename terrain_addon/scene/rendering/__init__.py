"""Building terrains for a render camera, and baking a shot."""
