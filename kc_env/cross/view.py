"""One seat's view of the cross game, and the house rules that it is played under."""

from dataclasses import asdict, dataclass
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np

from kc_env.core.bits import members
from kc_env.core.cards import ACE, CARD_NAMES, KING, NO_CARD, RANK_NAMES, is_red, rank_of
from kc_env.core.options import one_of, whole_number
from kc_env.core.position import Rules, View
from kc_env.cross import rules as kernels
from kc_env.cross.completion import complete
from kc_env.cross.moves import CrossMove
from kc_env.cross.reading import read_move
from kc_env.cross.rules import BLOCKED, CORNERS, MAX_SEATS, PILE_NAMES, STATE
from kc_env.cross.soundness import first_fault
from kc_env.kernels.jit import Array

DRAW = ("start", "end")
KINGS_RULE = PLAYS_RULE = ("optional", "forced")


@dataclass(frozen=True)
class CrossRules(Rules):
    game = "cross"

    players: int = 2
    draw: str = "start"
    kings: str = "optional"
    plays: str = "optional"

    def __post_init__(self) -> None:
        object.__setattr__(self, "players", whole_number("players", self.players, 2, MAX_SEATS))
        one_of("draw", self.draw, DRAW)
        one_of("kings", self.kings, KINGS_RULE)
        one_of("plays", self.plays, PLAYS_RULE)

    def to_dict(self) -> dict[str, Any]:
        """`plays` is left out at its default, so that earlier releases can read the rest."""
        return {key: v for key, v in asdict(self).items() if (key, v) != ("plays", "optional")}

    @property
    def seats(self) -> int:
        return self.players

    def blank(self) -> Array:
        state = np.zeros(1, STATE)
        state["players"] = self.players
        state["draw_at_end"] = DRAW.index(self.draw)
        state["kings_forced"] = KINGS_RULE.index(self.kings)
        state["plays_forced"] = PLAYS_RULE.index(self.plays)
        return state


_shared_rules = cache(CrossRules)  # checking them anew would take half of a sample's time


def card_names(cards: int) -> tuple[str, ...]:
    """A card set by name: highest rank first, then in the order S C H D."""
    return tuple(CARD_NAMES[card] for card in sorted(members(cards), key=lambda c: -(c >> 2)))


class CrossView(View[CrossMove]):
    """A seat's hand, the piles, and the sizes of the stock and the other hands."""

    game = "cross"
    _kernels = kernels
    _move = CrossMove
    _first_fault = staticmethod(first_fault)
    _complete = staticmethod(complete)

    @property
    def rules(self) -> CrossRules:
        draw, kings = DRAW[self._number("draw_at_end")], KINGS_RULE[self._number("kings_forced")]
        plays = PLAYS_RULE[self._number("plays_forced")]
        return _shared_rules(self._number("players"), draw, kings, plays)

    @property
    def target(self) -> int | None:
        """The total that ends the match, or None in a single game."""
        return self._number("target") or None

    @property
    def scores(self) -> tuple[int, ...] | None:
        """Each seat's total from the match's earlier games, or None in a single game."""
        scores = self.array["scores"][0, : self._number("players")]
        return tuple(scores.tolist()) if self.target else None

    @property
    def turn(self) -> int:
        """The seat to move."""
        return self._number("turn")

    @property
    def hand(self) -> tuple[str, ...]:
        return card_names(self._number("hand"))

    @property
    def drawn(self) -> str | None:
        """The card that this seat drew at its latest chance to, if the stock had one."""
        card = self._number("drawn")
        return None if card == NO_CARD else CARD_NAMES[card]

    @property
    def piles(self) -> dict[str, tuple[str, ...]]:
        """Every pile, from its first card to its top."""
        return dict(zip(PILE_NAMES, map(card_names, self.array["piles"][0]), strict=True))

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        """The size of every hand, by seat."""
        return tuple(self.array["hand_sizes"][0, : self._number("players")].tolist())

    @property
    def unseen(self) -> tuple[str, ...]:
        """The cards that are in the stock or in other hands."""
        return card_names(kernels.unseen(self.array[0]))

    @property
    def idle_turns(self) -> int:
        """Idle turns in a row. The game is blocked when they number as many as the players."""
        return self._number("idle")

    @property
    def has_played(self) -> bool:
        """Whether this turn has had a play or a pile move."""
        return bool(self._number("has_played"))

    def _seats_of(self, moves: tuple[CrossMove, ...]) -> list[int]:
        """Counted back from the seat to move. The `end` that blocks a game passes no turn on."""
        *turns_before, turns = accumulate((move.is_end for move in moves), initial=0)
        first = self.turn - turns + (self._number("ending") == BLOCKED)
        players = self._number("players")
        return [(first + turn) % players for turn in turns_before]

    def _standing(self) -> dict[str, Any]:
        return {"scores": self.scores, "target": self.target} if self.target else {}

    def _read(self, text: str) -> CrossMove:
        return read_move(text, self.piles)

    def _refusal(self, move: CrossMove) -> str:
        if self.turn != self.seat:
            return f"it is seat {self.turn}'s turn"
        if move.target is None and self.rules.plays == "forced":
            play = next(legal for legal in self.legal_moves() if legal.card)
            return f"every card that can be played must be, and {play.card} goes on {play.target}"
        if move.target is None:
            return f"kings must be played before the turn ends, and you hold {self.hand[0]}"
        piles = self.piles
        if move.source is None:
            card = str(move.card)
            if card not in self.hand:
                return f"{card} is not in your hand"
        elif move.source == move.target:
            return "a pile cannot move onto itself"
        elif not piles[move.source]:
            return f"{move.source} is empty, so there is no pile to move"
        else:
            card = piles[move.source][0]
        if piles[move.target]:
            return misfit(card, piles[move.target][-1])
        if move.target in PILE_NAMES[:CORNERS] and rank_of(card) != KING:
            return f"only a king can start a corner, and {card} is not one"
        return f"{move.target} is an empty side, which takes a card from the hand but not a pile"

    def __str__(self) -> str:
        piles = self.piles
        order = PILE_NAMES[CORNERS:] + PILE_NAMES[:CORNERS]
        others = (f"seat {s} holds {n}" for s, n in enumerate(self.hand_sizes) if s != self.seat)
        lines = [f"{name}: {' '.join(piles[name]) or 'empty'}" for name in order]
        lines.append(f"stock: {self.stock_size}; {'; '.join(others)}")
        if self.idle_turns:
            lines.append(f"idle turns: {self.idle_turns} of {len(self.hand_sizes)}")
        if self.scores:
            lines.append(f"match to {self.target}; scores: {' '.join(map(str, self.scores))}")
        lines.append(f"hand of seat {self.seat}: {' '.join(self.hand) or 'empty'}")
        return "\n".join(lines)


def misfit(card: str, top: str) -> str:
    """Why a card does not go on a pile's top card."""
    if rank_of(top) == ACE:
        return f"nothing goes on {top}, since aces are low"
    if rank_of(card) == rank_of(top) - 1:
        return f"{card} is {'red' if is_red(card) else 'black'} and so is {top}"
    wanted = f"{'black' if is_red(top) else 'red'} {RANK_NAMES[rank_of(top) - 1]}"
    return f"{card} is not one rank below {top}, which takes a {wanted}"
