"""Export tiles: their grid, and for each a chain of simplified meshes with one border."""
