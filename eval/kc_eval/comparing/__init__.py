"""Comparing training runs across their seeds, for `kc compare` and `kc sweep`."""
