"""Supervised models: learners, folds and tuning."""
