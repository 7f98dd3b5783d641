"""How well a measure agrees with people."""
