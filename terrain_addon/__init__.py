"""Karst: large terrain with real caves."""
