"""The cross game's encodings, one to a module."""
