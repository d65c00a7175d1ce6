"""The 3D views: what the plan follows, and what moves or cuts a view."""
