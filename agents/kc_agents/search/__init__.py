"""Looking ahead from a view, with a network to guide it."""
