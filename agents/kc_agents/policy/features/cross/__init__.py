"""The cross game's candidate moves, and each version of its features."""
