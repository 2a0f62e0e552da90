"""What networks read, by game and version. A released version never changes."""
