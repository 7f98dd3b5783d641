"""Runs a plan: the graph, the cache, the seal and the workers."""
