"""A learned belief about the hidden cards, from what each seat has played and passed up."""
