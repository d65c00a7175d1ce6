"""What the ground is made of: an automatic rule, and paint over it."""
