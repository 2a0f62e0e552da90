"""Recipes: their schema, and the built-in ones as TOML."""
