"""A trained network as a player: its features, layers and weights files."""
