"""The 4×4 pairs-to-ten solitaire."""
