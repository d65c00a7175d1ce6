"""What Karst draws over the 3D view to explain its plan."""
