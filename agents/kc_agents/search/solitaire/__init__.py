"""Search in the solitaire: expectimax over the cards to come."""
