"""Exact answers for small two-player cross games: their value, and an agent's exploitability."""
