"""How a finished solitaire counts, under the names of `cross.scoring`. It has no matches."""

from kc_env.core.bits import size
from kc_env.core.cards import CARDS, JACK
from kc_env.kernels.jit import Struct, kernel
from kc_env.solitaire.rules import CENTRE, ZONE_SLOTS
from kc_env.solitaire.rules import reward as reward


@kernel
def winners(state: Struct) -> int:
    return int(state["winners"])


@kernel
def goes_on(state: Struct) -> bool:
    return False


@kernel
def total(state: Struct, seat: int) -> int:
    return 0


points_against = total


@kernel
def potential(state: Struct, seat: int) -> float:
    """Half for the share of the deck placed, and half for the room left for face cards."""
    room = 1.0
    for zone in range(CENTRE):
        faces_to_place = 4 - size(state["slots"][JACK + zone])
        room *= (size(state["free"] & ZONE_SLOTS[zone]) + 1) / (faces_to_place + 1)
    return float((CARDS - state["stock"]) / CARDS + room ** (1 / CENTRE)) / 2


@kernel
def clear_scores(state: Struct) -> None:
    """The solitaire has no scores."""


carry_scores = clear_scores
