"""The 4×4 pairs-to-ten solitaire: its rules, moves, view and bots."""
