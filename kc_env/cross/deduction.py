"""What the rules and the moves so far reveal about the other hands.

Under `kings="forced"` or `plays="forced"`, a seat that ends its turn holds no card that it would
have had to play. Going back through the moves gives, for each card that another seat was dealt or
drew, the set of cards that it can have been.
"""

from collections.abc import Container, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import Any

import numpy as np

from kc_env.core.arrays import blank, copied
from kc_env.core.bits import members, only_lowest, size, without_lowest
from kc_env.core.cards import CARDS, FULL_DECK, KINGS
from kc_env.core.errors import OptionError
from kc_env.core.position import Move, View
from kc_env.cross import rules
from kc_env.cross.completion import CONSTRAINTS, complete, has_had_a_turn
from kc_env.cross.rules import BLOCKED, CORNERS, END, PILES, SIDE_SOURCE
from kc_env.kernels.jit import Array, Struct

_NONE = np.zeros(1, CONSTRAINTS)


def constraints(view: Array, moves: Sequence[Move] | None = None) -> Array:
    """The constraints on the hidden cards of an array of one view, to which `moves` have led.

    A position that no game reaches may rule out every deal, and then gets no constraints.
    """
    if not (view["kings_forced"].item() or view["plays_forced"].item()):
        return _NONE
    return _deduce(view.tobytes(), tuple(move.code for move in moves or ()))


def possible_deck(view: View[Any], seed: int) -> list[int]:
    """A deck, drawn uniformly from those on which a view's history leads to the view.

    Kings that the deal turns up come before the cards of the sides.
    """
    moves, now = tuple(move.code for _, move in view.history), view.array[0]
    past = _Rewind(copied(view.array)[0])
    past.undo(moves)
    first, seat, players, held = past.view, view.seat, past.players, rules.hand_size(now)
    own = list(view._draws)
    own[:0] = members((int(now["hand"]) | past.played[seat]) & ~sum(1 << card for card in own))
    table = [card for pile in first["piles"] for card in members(pile)]
    dealt = players * held + len(table) + (not now["draw_at_end"] and first["hand_sizes"][0] > held)
    is_dealt = first["stock"] == size(rules.deck_cards(now)) - dealt
    if not (view._has_history and is_dealt and len(own) == len(past.places(seat))):
        raise OptionError("this view's history does not go back to the deal")

    # For each other seat its cards, the latest first, and then the stock.
    found, state = _deduce(view.array.tobytes(), moves), blank(rules.STATE)
    complete(view.array, found, state, np.uint64(seed))
    hidden = state["deck"][0, CARDS - found["places"].item() :].tolist()
    cards = [
        own if other == seat else [hidden.pop(0) for _ in past.places(other)][::-1]
        for other in range(players)
    ]
    in_turn = [card for each in zip_longest(*cards) for card in each if card is not None]
    return [*in_turn[: players * held], *table, *in_turn[players * held :], *hidden]


@lru_cache(maxsize=256)  # a search samples one view many times
def _deduce(contents: bytes, moves: tuple[int, ...]) -> Array:
    view = np.frombuffer(bytearray(contents), rules.VIEW)[0]
    hidden, stock = rules.unseen(view), int(view["stock"])
    others, past = _others(view), _Rewind(view)
    past.undo(moves)
    allowed = [cards for seat in others for cards in past.places(seat)] + [hidden] * stock
    found = _allowing(allowed, {seat: past.played[seat] for seat in others})
    return _NONE if found is None else found


def by_habit(view: Array, moves: Sequence[Move], play_every_card: Container[int]) -> Array | None:
    """`constraints` as if plays were forced on some seats. None if they have not played so."""
    free, forced = (_Rewind(copied(view)[0]) for _ in range(2))
    forced.view["plays_forced"] = 1
    pasts = {seat: forced if seat in play_every_card else free for seat in _others(view[0])}
    for past in set(pasts.values()):
        past.undo(tuple(move.code for move in moves))
    allowed = [cards for seat, past in pasts.items() for cards in past.places(seat)]
    allowed += [rules.unseen(view[0])] * int(view["stock"][0])
    return _allowing(allowed, {seat: past.played[seat] for seat, past in pasts.items()})


def narrowed(view: Struct, found: Array, ruled_out: Sequence[int]) -> Array:
    """The constraints, less some cards for each seat and, last, for the stock."""
    played = {seat: int(found["played"][0, seat]) for seat in _others(view)}
    counts = [view["hand_sizes"][seat] + size(cards) for seat, cards in played.items()]
    holders = np.repeat([*played, -1], [*counts, view["stock"]]).tolist()
    before = found["allowed"][0].tolist() if found["places"] else [rules.unseen(view)] * CARDS
    allowed = [before[place] & ~ruled_out[holder] for place, holder in enumerate(holders)]
    if (fewer := _allowing(allowed, played)) is None:
        raise OptionError(
            "no deal fits these hands and this belief: a seat is given more cards than it holds, "
            "or too few to choose from, or one that its moves so far rule out"
        )
    return fewer


def _others(view: Struct) -> list[int]:
    return [seat for seat in range(view["players"]) if seat != view["seat"]]


def _allowing(allowed: list[int], played: dict[int, int]) -> Array | None:
    """The constraints with these cards allowed in each place, unless no deal obeys them."""
    if (deal := _any_deal(allowed)) is None:
        return None
    found = np.zeros(1, CONSTRAINTS)
    found["places"], found["played"][0, list(played)] = len(deal), list(played.values())
    found["allowed"][0, : len(deal)], found["deal"][0, : len(deal)] = allowed, deal
    return found


class _Rewind:
    """Takes a view back through the moves that led to it. Each list has an item for each seat."""

    def __init__(self, view: Struct) -> None:
        self.view, self.players = view, int(view["players"])
        self.may_hold = [rules.unseen(view)] * self.players
        """The cards that the seat may hold at the point that has been reached."""
        self.played = [0] * self.players
        self.draws: list[list[int]] = [[] for _ in range(self.players)]
        """For each draw that has been undone, the cards that it can have been."""

    def undo(self, moves: tuple[int, ...]) -> None:
        """Undo the moves. If they do not start at the deal, stop at the first that is unclear."""
        view, turns = self.view, moves.count(END)
        moved_sizes = _sizes_of_moved_piles(view, moves)
        draws = _draws_made(view, moves)
        is_complete = moved_sizes is not None and self._starts_at_the_deal(turns, draws)
        for move in reversed(moves):
            if move == END:
                view["has_played"] = 0
                if not (is_complete or view["stock"]):
                    return
                self._undo_end(has_drawn=not is_complete or turns - view["draw_at_end"] < draws)
                turns -= 1
            elif move // PILES < CARDS:
                self._undo_play(1 << move // PILES, move % PILES)
            elif moved_sizes and is_complete:
                self._undo_pile_move(move // PILES - SIDE_SOURCE, move % PILES, moved_sizes.pop())
            else:
                return
            view["has_played"], view["idle"] = 1, 0  # unknown, and these imply the least

    def places(self, seat: int) -> list[int]:
        """For each card that a seat has had since this point, the cards that it can have been."""
        view, cards = self.view, self.may_hold[seat]
        held = int(view["hand_sizes"][seat])
        if not has_had_a_turn(view, seat):
            return self.draws[seat] + [cards] * held
        turns_ago, idle = (view["turn"] - seat) % self.players or self.players, view["idle"]
        # A card that was drawn after the seat's last `end` can be anything.
        if view["draw_at_end"]:
            free = min(held, int(idle < turns_ago))
        else:
            free = min(held, int(seat == view["turn"] and not idle))
        is_same_table = not view["has_played"] and turns_ago <= idle + 1
        kept = cards & ~(self._forced_cards() if is_same_table else KINGS)
        return self.draws[seat] + [cards] * free + [kept] * (held - free)

    def _starts_at_the_deal(self, turns: int, draws: int) -> bool:
        view = self.view
        passed_on = turns - (view["ending"] == BLOCKED)
        most_draws = turns + 1 - int(view["draw_at_end"])
        are_draws_right = draws == most_draws if view["stock"] else 0 <= draws <= most_draws
        return bool(passed_on % self.players == view["turn"] and are_draws_right)

    def _undo_end(self, has_drawn: bool) -> None:
        view = self.view
        drawer = int(view["turn"])
        if view["ending"] != BLOCKED:  # the `end` that blocks a game passes no turn on
            view["turn"] = (drawer - 1) % self.players
        view["ending"] = 0
        if has_drawn:
            drawer = int(view["turn"]) if view["draw_at_end"] else drawer
            self.draws[drawer].append(self.may_hold[drawer])
            view["hand_sizes"][drawer] -= 1
            view["stock"] += 1
        self.may_hold[view["turn"]] &= ~self._forced_cards()

    def _undo_play(self, card: int, pile: int) -> None:
        seat = self.view["turn"]
        self.view["piles"][pile] ^= card
        self.view["hand_sizes"][seat] += 1
        self.may_hold[seat] |= card
        self.played[seat] |= card

    def _undo_pile_move(self, side: int, pile: int, cards: int) -> None:
        piles = self.view["piles"]
        for _ in range(cards):
            piles[side] |= only_lowest(piles[pile])
            piles[pile] = without_lowest(piles[pile])

    def _forced_cards(self) -> int:
        """The cards with which no seat may end its turn at this point."""
        if not self.view["plays_forced"]:
            return KINGS if self.view["kings_forced"] else 0
        return rules.with_a_place(FULL_DECK, self.view["piles"], rules.side_count(self.view))


def _sizes_of_moved_piles(view: Struct, moves: tuple[int, ...]) -> list[int] | None:
    """The size of each pile that was moved, or None if the moves cannot have started at a deal."""
    sizes = [int(CORNERS <= pile < CORNERS + rules.side_count(view)) for pile in range(PILES)]
    moved = []
    for source, pile in (divmod(move, PILES) for move in moves if move != END):
        if source >= CARDS:
            moved.append(sizes[source - SIDE_SOURCE])
            sizes[source - SIDE_SOURCE] = 0
        sizes[pile] += 1 if source < CARDS else moved[-1]
    extras = [size(cards) - count for cards, count in zip(view["piles"], sizes, strict=True)]
    is_right = set(extras[:CORNERS]) <= {0, 1} and not any(extras[CORNERS:])  # 1: a dealt king
    return moved if is_right else None


def _draws_made(view: Struct, moves: tuple[int, ...]) -> int:
    """How many cards have been drawn, if the moves start at the deal."""
    plays = sum(move // PILES < CARDS for move in moves)
    return int(view["hand_sizes"].sum()) + plays - int(view["players"]) * rules.hand_size(view)


def _any_deal(allowed: list[int]) -> list[int] | None:
    """A different allowed card for each place, found by augmenting paths, if that is possible."""
    place_of: dict[int, int] = {}

    def fill(place: int, tried: set[int]) -> bool:
        for card in sorted(members(allowed[place]), key=place_of.__contains__):
            if card not in tried:
                tried.add(card)
                if card not in place_of or fill(place_of[card], tried):
                    place_of[card] = place
                    return True
        return False

    if not all(fill(place, set()) for place in range(len(allowed))):
        return None
    return sorted(place_of, key=place_of.__getitem__)
