"""The engine: from a plan to its results."""
