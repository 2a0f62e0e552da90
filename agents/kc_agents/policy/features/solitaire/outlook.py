"""Two small games, solved exactly, that say how a position of the solitaire stands.

A marked zone's *state* is how many of its face cards are to come and how many of its slots are
free. The difference is the number cards on it, which have to leave in time.
"""

from functools import cache
from itertools import combinations_with_replacement, permutations, product

import numpy as np

from kc_env.core.cards import CARDS
from kc_env.kernels.jit import Array, kernel
from kc_env.kernels.lookups import lookup
from kc_env.solitaire.rules import CENTRE, FACES, SLOTS

_COUNTS = 5  # of a zone's slots or a rank's cards: from none to four
ZONE_STATES = 15


@kernel
def pair_index(larger: int, smaller: int) -> int:
    """Numbers the fifteen pairs of counts, such as a zone's face cards to come and its room."""
    return larger * (larger + 1) // 2 + smaller


def _solve_filling() -> tuple[Array, Array]:
    """A number for each three zone states, and by it the table that `chance_to_fill` reads."""
    trios = np.array(list(combinations_with_replacement(range(ZONE_STATES), CENTRE)))
    number = np.zeros((ZONE_STATES,) * CENTRE, np.int16)
    for order in permutations(range(CENTRE)):
        number[*trios.T[list(order)]] = np.arange(len(trios))
    faces, room = (counts[trios] for counts in np.tril_indices(_COUNTS))
    numbers = np.arange(CARDS - FACES + 1)
    fewer = np.maximum(numbers - 1, 0)
    table = np.ones((len(trios), _COUNTS, len(numbers)), np.float32)
    for free in range(1, SLOTS + 1):
        now = np.flatnonzero(np.isin(free - room.sum(axis=1), range(_COUNTS)))
        centre = free - room[now].sum(axis=1)
        after_number = table[now, centre - 1] * (centre > 0)[:, None]
        after_faces = np.zeros(after_number.shape)
        for zone, one in enumerate(np.eye(CENTRE, dtype=int)):
            has_room, wanted = room[now, zone, None] > 0, faces[now, zone, None]
            blocked = table[number[*(trios[now] - one * has_room).T], centre]
            placed = table[number[*(trios[now] - one * has_room * (wanted + 1)).T], centre]
            after_number = np.maximum(after_number, has_room * blocked)
            after_faces += has_room * wanted * placed
        stock = faces[now].sum(axis=1, keepdims=True) + numbers
        chances = (after_faces + numbers * after_number[:, fewer]) / np.maximum(stock, 1)
        table[now, centre] = np.where(stock, chances, 1)
    return number, table


@cache
def _race(faces: int, waits: tuple[int, ...]) -> float:
    if not 0 < len(waits) <= faces:
        return float(not waits)
    ways = faces * _race(faces - 1, waits)
    ways += sum(n * _race(faces, waits[:i] + waits[i + 1 :]) for i, n in enumerate(waits))
    return ways / (faces + sum(waits))


_trios, _filling = map(lookup, _solve_filling())
_races = lookup(
    np.array(
        [
            _race(faces, tuple(sorted(filter(None, waits))))
            for faces, *waits in product(range(_COUNTS), repeat=_COUNTS)
        ]
    ).reshape(_COUNTS, -1)
)


@kernel
def chance_to_fill(jack: int, queen: int, king: int, centre: int, numbers: int) -> float:
    """The chance that every card finds a slot until the next clearing, with the safest play.

    It takes the zones' states, the centre's free slots and the number cards to come.
    """
    return float(_filling()[_trios()[jack, queen, king], centre, numbers])


@kernel
def add_wait(waits: int, partners: int) -> int:
    """Add, to the `waits` of `chance_in_race`, a card that any of these partners would free."""
    return _COUNTS * waits + partners


@kernel
def chance_in_race(faces: int, waits: int) -> float:
    """The chance that a zone's number cards meet partners before its face cards need the slots."""
    return float(_races()[faces, waits])
