"""The agent `solved`, which plays the equilibrium of a small game."""

from collections import defaultdict
from functools import lru_cache

import numpy as np

from kc_agents.exact.equilibrium import Equilibrium, Tables, Turn, find_equilibrium
from kc_agents.exact.keys import Keys, step_out
from kc_env.batch.players import Bot
from kc_env.core.bits import lowest, without_lowest
from kc_env.core.cards import CARDS
from kc_env.core.errors import AgentError, OptionError
from kc_env.core.mixed import MixedAgent
from kc_env.core.rules import Rules
from kc_env.cross.moves import CrossMove
from kc_env.cross.options import CrossRules
from kc_env.cross.rules import END, PILES, SIDE_SOURCE
from kc_env.cross.view import CrossView

equilibrium_of = lru_cache(maxsize=2)(find_equilibrium)
_keys_of = lru_cache(maxsize=2)(Keys)


class Solved(MixedAgent):
    """Solves each small game when it first meets it. A pickle carries the solutions along.

    It goes out whenever it can and plays endings perfectly. Its other moves depend on the game's
    history. In a position that its own moves would never have led to, it plays as the heuristic.
    """

    name = "solved"

    def __init__(self, *known: Equilibrium) -> None:
        self._known = {equilibrium.rules: equilibrium for equilibrium in known}

    def check_rules(self, rules: Rules) -> None:
        assert isinstance(rules, CrossRules)
        if rules not in self._known:
            try:
                self._known[rules] = equilibrium_of(rules)
            except OptionError as error:
                raise AgentError(f"agent solved cannot play: {error}") from None

    def probabilities(self, view: CrossView) -> dict[CrossMove, float]:
        self.check_rules(rules := view.rules)
        if (out := step_out(view.array[0])) != END:
            return {CrossMove(out): 1.0}
        known = self._known[rules]
        chances = _in_hidden_play(known, view) if view.stock_size else _in_ending(known, view)
        return chances or {Bot("heuristic").choose(view, 0): 1.0}


def _in_ending(known: Equilibrium, view: CrossView) -> dict[CrossMove, float]:
    key = _keys_of(known.rules).of_ending(view.array)
    place = min(int(known.endings.searchsorted(key)), len(known.endings) - 1)
    return {CrossMove(int(known.ending_moves[place])): 1.0} if known.endings[place] == key else {}


def _in_hidden_play(known: Equilibrium, view: CrossView) -> dict[CrossMove, float]:
    if not view._has_history:
        raise AgentError(
            "agent solved needs the game's history, which a typed position or an array lacks: "
            "call choose(game.view())"
        )
    tables, so_far = _tables_and_turn(view)
    hand = view.array["hand"].item() | sum(1 << m // PILES for m in so_far if m // PILES < CARDS)
    chances: dict[int, float] = defaultdict(float)
    for turn, chance in known.turns.get((tables, hand), {}).items():
        if turn[: len(so_far)] == so_far:
            chances[turn[len(so_far)]] += chance
    total = sum(chances.values())
    return {CrossMove(code): chance / total for code, chance in chances.items()}


def _tables_and_turn(view: CrossView) -> tuple[Tables, Turn]:
    """The earlier tables, found by taking the moves back, and the moves of this turn so far."""
    moves = [move.code for move in view._kept_moves()]
    heights, lifted = [1] * PILES, []  # only the heights of the sides are used
    for move in moves:
        source, target = divmod(move, PILES)
        lifted.append(0 if move == END else 1 if source < CARDS else heights[source - SIDE_SOURCE])
        heights[target] += lifted[-1]
        if move != END and source >= CARDS:
            heights[source - SIDE_SOURCE] = 0
    piles, tables = view.array["piles"][0].tolist(), []
    for move, count in zip(reversed(moves), reversed(lifted), strict=True):
        if move == END:
            tables.append(np.array(piles, np.int64).tobytes())
        source, target = divmod(move, PILES)
        for _ in range(count):
            if source >= CARDS:
                piles[source - SIDE_SOURCE] |= 1 << lowest(piles[target])
            piles[target] = without_lowest(piles[target])
    tables.append(np.array(piles, np.int64).tobytes())
    in_turn = moves[::-1].index(END) if END in moves else len(moves)
    return tuple(reversed(tables)), tuple(moves[len(moves) - in_turn :])
