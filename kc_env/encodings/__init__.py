"""Observations and actions for learners, by game, name and version."""
