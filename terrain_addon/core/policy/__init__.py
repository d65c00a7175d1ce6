"""The one place that gives each chunk its LOD, its mode and its transition faces."""
