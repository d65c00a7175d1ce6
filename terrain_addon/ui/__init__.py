"""Panels, tools and overlays."""
