"""What both games are made of: cards, notation, errors, files, and the base classes."""
