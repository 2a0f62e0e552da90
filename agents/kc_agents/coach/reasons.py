"""The reason for every legal move of a position, in either game."""

from collections.abc import Mapping, Sequence
from typing import Any

from kc_agents.coach import cross, solitaire
from kc_agents.coach.symmetry import representatives
from kc_agents.policy.choices import losing_ways_out
from kc_agents.policy.inputs import as_single_games
from kc_env.core.errors import OptionError
from kc_env.core.position import Move, View
from kc_env.core.rules import Rules
from kc_env.cross.view import CrossView

COACHES = {"cross": cross, "solitaire": solitaire}
"""Each game's `after`, `wins_in`, `ends_game` and `reason`."""


def reason(
    view: View[Any],
    move: Move,
    rest: Sequence[Move] = (),
    proved: float | None = None,
    is_advised: bool = False,
) -> str:
    """What a move does and why, to follow "It". It still holds after the `rest` of the turn.

    `proved` is the move's exact chance, if a search has found that. A move that `is_advised` is
    told by what speaks for it, and any other by what speaks against it, if something clearly does.
    """
    found: str = COACHES[view.game].reason(view, move, rest, proved, is_advised)
    return found


def reasons(view: View[Any], turn: Sequence[Move], proved: Mapping[Move, float]) -> dict[Move, str]:
    """Every legal move's reason. That of the first move of `turn` holds for the whole turn.

    `proved` has the exact chances that a search has found, by the moves' representatives.
    """
    like = representatives(view)
    chosen = like[turn[0]]
    return {
        move: reason(
            view, move, turn[1:] if move == turn[0] else (), proved.get(own), own == chosen
        )
        for move, own in like.items()
    }


def require_full_size(rules: Rules) -> None:
    if not rules.is_full_size:
        raise OptionError("hints, reviews and solved endings need the full deck and four sides")


def is_in_match(view: View[Any]) -> bool:
    return bool(view._standing())


def must_stay_in(view: View[Any]) -> bool:
    """Whether going out would lose the match, which every built-in network knows by rule."""
    return is_in_match(view) and bool(losing_ways_out(view.array)[0])


def as_agent_sees(view: View[Any], for_match: bool) -> View[Any]:
    """The view without its match if the agent ignores that, so that no reason mentions it."""
    ignores_match = is_in_match(view) and not (for_match or must_stay_in(view))
    return CrossView(as_single_games(view.array)) if ignores_match else view
