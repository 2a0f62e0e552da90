"""Views rebuilt from `compact` observations: the same positions, up to suits and order."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from kc_env.catalog import spec
from kc_env.core.cards import CARDS, KINDS, NO_CARD, RANKS
from kc_env.cross.rules import CORNERS, MAX_SEATS, SIDES
from kc_env.encodings.cross.sizes import FIVES
from kc_env.encodings.fields import slices
from kc_env.kernels.jit import Array, Struct
from kc_env.solitaire.rules import ZONE_OF, ZONES


def views_of(game: str, observations: Array) -> Array:
    places = slices(spec(game).encoding("compact").FIELDS)
    views = np.zeros(len(observations), spec(game).kernels.VIEW)
    for view, observation in zip(views, observations.astype(np.int64), strict=True):
        seen = {name: observation[place] for name, place in places.items()}
        (_cross if game == "cross" else _solitaire)(view, seen)
    return views


def _cross(view: Struct, seen: dict[str, Array]) -> None:
    used: Counter[int] = Counter()

    def cards(kinds: Iterable[int]) -> int:
        taken = 0
        for kind in kinds:
            taken |= 1 << 2 * int(kind) + used[kind]
            used[kind] += 1
        return taken

    def count(entries: Array) -> int:
        return int(5 * entries[:FIVES].sum() + entries[FIVES:].sum())

    view["hand"] = cards(np.repeat(range(KINDS), seen["hand"]))
    for corner, top in enumerate(np.repeat(range(KINDS), seen["corner_tops"])):
        view["piles"][corner] = cards(_run_up_from(top))
    for side, run in enumerate(_side_piles(seen)):
        view["piles"][CORNERS + side] = cards(run)
    view["hand_sizes"] = [count(entries) for entries in np.split(seen["hand_sizes"], MAX_SEATS)]
    view["stock"], view["players"] = count(seen["stock"]), 2 + seen["players"].argmax()
    view["idle"], view["has_played"] = seen["idle"].sum(), seen["has_played"][0]
    view["draw_at_end"], view["kings_forced"] = seen["draw"][0], seen["kings"][0]
    view["drawn"] = NO_CARD

    # A smaller game shows in the cards and the sides that are accounted for.
    deck = seen["unseen"] + [used[kind] for kind in range(KINDS)]
    view["ranks_removed"], view["suits_removed"] = deck.nonzero()[0][0] // 2, 4 - deck[-2:].sum()
    view["sides_removed"] = SIDES - seen["side_tops"].sum() - seen["empty_sides"].sum()
    if deck.sum() < CARDS:
        view["other_hand_size"] = 1  # no network reads it, and hands of 7 may not fit the deck


def _run_up_from(kind: int) -> list[int]:
    return [(kind + 2 * ranks) ^ (ranks & 1) for ranks in range(RANKS - (kind >> 1))]


def _side_piles(seen: dict[str, Array]) -> list[list[int]]:
    """Walk down both runs from king to ace. At most two piles are under way at any rank."""
    piles = []
    for ace in range(2):
        under_way: list[list[int]] = []
        for kind in reversed(_run_up_from(ace)):
            under_way += [[] for _ in range(seen["side_firsts"][kind])]
            for pile in under_way:
                pile.append(kind)
            for _ in range(seen["side_tops"][kind]):
                # Of two that started apart, the earlier ends first unless the later is nested.
                piles.append(under_way.pop(-1 if seen["nested"][kind] else 0))
    return piles


def _solitaire(view: Struct, seen: dict[str, Array]) -> None:
    view["board"] = NO_CARD
    for zone, counts in enumerate(np.split(seen["zones"], ZONES)):
        ranks = np.repeat(range(RANKS), counts)
        for slot, rank in zip(np.flatnonzero(zone == ZONE_OF).tolist(), ranks, strict=False):
            view["board"][slot] = 4 * rank + int(view["slots"][rank]).bit_count()
            view["slots"][rank] |= 1 << slot
    view["free"] = sum(1 << np.flatnonzero(view["board"] == NO_CARD))
    view["to_come"], view["removing"] = seen["to_come"], seen["removing"][0]
    view["shown"] = 4 * seen["shown"].argmax() + 3 if seen["shown"].any() else NO_CARD
    view["stock"] = seen["to_come"].sum() + seen["shown"].sum()
    view["win_on_faces"], view["removal_optional"] = seen["win"][0], seen["removal"][0]
