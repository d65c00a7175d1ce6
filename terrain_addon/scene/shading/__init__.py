"""The node tree of the natural material."""
