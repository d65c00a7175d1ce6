"""Brushes, and the strokes that carry them through the field."""
