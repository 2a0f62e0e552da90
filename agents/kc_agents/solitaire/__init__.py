"""The agents of the solitaire."""
