"""One seat's view of the cross game."""

from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

from kc_env.core.arrays import valid_views
from kc_env.core.bits import members
from kc_env.core.cards import (
    ACE,
    CARD_NAMES,
    CARDS,
    KING,
    NO_CARD,
    RANK_NAMES,
    RANKS,
    is_red,
    rank_of,
)
from kc_env.core.position import UNKNOWN, View
from kc_env.cross import rules as kernels
from kc_env.cross.completion import complete
from kc_env.cross.deduction import constraints
from kc_env.cross.moves import CrossMove
from kc_env.cross.options import CrossRules as CrossRules
from kc_env.cross.reading import read_move
from kc_env.cross.rules import BLOCKED, CORNERS, PILE_NAMES
from kc_env.cross.soundness import first_fault
from kc_env.cross.weighting import Belief, Hands, complete_by, weights_of
from kc_env.kernels.jit import Array


def card_names(cards: int) -> tuple[str, ...]:
    """A card set by name: highest rank first, then in the order S C H D."""
    return tuple(CARD_NAMES[card] for card in sorted(members(cards), key=lambda c: -(c >> 2)))


class CrossView(View[CrossMove]):
    """A seat's hand, the piles, and the sizes of the stock and the other hands."""

    game = "cross"
    _kernels = kernels
    _move = CrossMove
    _first_fault = staticmethod(first_fault)

    @property
    def rules(self) -> CrossRules:
        return CrossRules.of(self.array)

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
        """Every pile that the game has, from its first card to its top."""
        piles = zip(PILE_NAMES, self.array["piles"][0], strict=True)
        names = self.rules.pile_names
        return {name: card_names(cards) for name, cards in piles if name in names}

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

    def sample(
        self, seed: int | None = None, *, hands: Hands | None = None, belief: Belief | None = None
    ) -> Any:
        """A whole game, drawn from the deals that can have led to this view.

        `hands` gives, by seat, cards that it is known to hold. `belief` gives, by seat, a weight
        for each card, and a deal is as likely as the product of its cards' weights.
        """
        if hands is None and belief is None:
            return self._sample(seed)
        return self._sample(seed, weights_of(valid_views(self.game, self.array), hands, belief))

    def _seats_of(self, moves: tuple[CrossMove, ...]) -> list[int]:
        """Counted back from the seat to move. The `end` that blocks a game passes no turn on."""
        *turns_before, turns = accumulate((move.is_end for move in moves), initial=0)
        first = self.turn - turns + (self._number("ending") == BLOCKED)
        players = self._number("players")
        return [(first + turn) % players for turn in turns_before]

    @classmethod
    def _draw_order(cls, state: Array, rules: CrossRules) -> bytes:
        deck = state["deck"].tobytes()
        place = CARDS - rules.ranks * rules.suits
        if deck[place] == UNKNOWN:
            return b""
        place += rules.players * rules.hand_size
        for _ in range(rules.sides):
            while deck[place] >> 2 == KING:
                place += 1
            place += 1
        return deck[place:]

    def _next_to_draw(self, rules: CrossRules) -> int:
        return (self.turn + (rules.draw == "start")) % rules.players

    def _complete(self, state: Array, seed: np.uint64, weights: Array | None = None) -> None:
        fill = complete if weights is None else partial(complete_by, weights)
        fill(self.array, constraints(self.array, self._moves), state, seed)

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
        for name in (move.source, move.target):
            if name is not None and name not in piles:
                return f"this game has no pile {name}: its piles are {' '.join(piles)}"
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
            return misfit(card, piles[move.target][-1], RANKS - self.rules.ranks)
        if move.target in PILE_NAMES[:CORNERS] and rank_of(card) != KING:
            return f"only a king can start a corner, and {card} is not one"
        return f"{move.target} is an empty side, which takes a card from the hand but not a pile"

    def __str__(self) -> str:
        piles = self.piles
        order = PILE_NAMES[CORNERS:] + PILE_NAMES[:CORNERS]
        others = (f"seat {s} holds {n}" for s, n in enumerate(self.hand_sizes) if s != self.seat)
        lines = [f"{name}: {' '.join(piles[name]) or 'empty'}" for name in order if name in piles]
        lines.append(f"stock: {self.stock_size}; {'; '.join(others)}")
        lines += self._rule_lines()
        if self.has_played and not self.is_over:
            lines.append("played this turn: yes")
        if self.idle_turns:
            lines.append(f"idle turns: {self.idle_turns} of {len(self.hand_sizes)}")
        if self.scores:
            lines.append(f"match to {self.target}; scores: {' '.join(map(str, self.scores))}")
        lines.append(f"hand of seat {self.seat}: {' '.join(self.hand) or 'empty'}")
        return "\n".join(lines)


def misfit(card: str, top: str, lowest_rank: int = ACE) -> str:
    """Why a card does not go on a pile's top card."""
    if rank_of(top) == ACE:
        return f"nothing goes on {top}, since aces are low"
    if rank_of(top) == lowest_rank:
        return f"nothing goes on {top}, since the deck has no lower rank"
    if rank_of(card) == rank_of(top) - 1:
        return f"{card} is {'red' if is_red(card) else 'black'} and so is {top}"
    wanted = f"{'black' if is_red(top) else 'red'} {RANK_NAMES[rank_of(top) - 1]}"
    return f"{card} is not one rank below {top}, which takes a {wanted}"
