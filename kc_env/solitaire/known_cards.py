"""Where in the deck the cards that the player has seen lay."""

from kc_env.core.cards import CARDS, FULL_DECK
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.solitaire.rules import REMOVE


@kernel
def lay(view: Struct, moves: Array, seats: Array, draws: Array, deck: Array) -> int:
    """Write the seen cards into `deck`. Return all its cards, or 0 if no deal starts the moves."""
    placed = drawn = 0
    for move in moves:
        placed += move < REMOVE
    for card in draws:
        if card >= 0:
            deck[drawn], drawn = card, drawn + 1
    if drawn < CARDS:
        deck[drawn] = view["shown"]
    return FULL_DECK if placed == drawn == CARDS - view["stock"] else 0
