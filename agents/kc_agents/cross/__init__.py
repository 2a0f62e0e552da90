"""What agents know about the cross game."""
