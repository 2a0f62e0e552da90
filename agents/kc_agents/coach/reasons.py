"""The reason for every legal move of a position, in either game."""

from collections.abc import Mapping, Sequence
from typing import Any

from kc_agents.coach import cross, solitaire
from kc_agents.coach.alike import stand_ins
from kc_agents.coach.facts import tell_apart
from kc_agents.policy.choices import losing_ways_out
from kc_agents.policy.inputs import as_single_games
from kc_env.core.errors import OptionError
from kc_env.core.position import Move, View
from kc_env.core.rules import Rules
from kc_env.cross.view import CrossView

COACHES = {"cross": cross, "solitaire": solitaire}
"""Each game's `after`, `wins_in` and `facts`."""


def reasons(view: View[Any], turn: Sequence[Move], proved: Mapping[Move, float]) -> dict[Move, str]:
    """The reason for the first move of `turn` is true of all of it, and not only of that move.

    `proved` has the exact chances that a search has found, by the moves' stand-ins.
    """
    coach, like = COACHES[view.game], stand_ins(view)
    sequels = {turn[0]: turn[1:]}
    facts = {
        move: coach.facts(view, move, sequels.get(move, ()), proved.get(like[move]))
        for move in like
    }
    return tell_apart(facts, like)


def require_full_size(rules: Rules) -> None:
    if not rules.is_full_size:
        raise OptionError("hints, reviews and solved endings need the full deck and four sides")


def is_in_match(view: View[Any]) -> bool:
    return isinstance(view, CrossView) and view.target is not None


def must_stay_in(view: View[Any]) -> bool:
    """Whether going out would lose the match, which every built-in network knows by rule."""
    return is_in_match(view) and bool(losing_ways_out(view.array)[0])


def as_judged(view: View[Any], for_match: bool) -> View[Any]:
    """The view without its match if the agent ignores that, so that no reason mentions it."""
    ignores_match = is_in_match(view) and not (for_match or must_stay_in(view))
    return CrossView(as_single_games(view.array)) if ignores_match else view
