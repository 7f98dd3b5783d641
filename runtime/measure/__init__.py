"""From tokens and matrices to measures."""
