"""The solitaire's candidate moves, and each version of its features."""
