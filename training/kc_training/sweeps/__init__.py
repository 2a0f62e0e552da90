"""Sweeps: a recipe's settings and seeds, trained on Ray and compared."""
