"""The `textspec` command."""
