"""Sweeps: a recipe's settings and seeds, trained on Ray Tune and compared."""
