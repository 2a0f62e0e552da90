"""The solitaire's encodings, one to a module."""
