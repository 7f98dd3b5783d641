"""Measures in regressions, and tests of hypotheses."""
