"""The `kc` command and the terminal game."""
