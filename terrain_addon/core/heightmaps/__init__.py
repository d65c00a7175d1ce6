"""From the numbers in a heightmap file to ground: parsers, scale, voids and terraces."""
