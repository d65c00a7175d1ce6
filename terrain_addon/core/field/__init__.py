"""The signed field whose zero set is the ground: negative in rock."""
