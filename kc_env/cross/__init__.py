"""The cross game: its rules, moves, view, bots and match."""
