"""Exact methods for small two-player cross games: the graph of positions, and the equilibrium."""
