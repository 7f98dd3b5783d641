"""Dictionaries: their files, and matching them against text."""
