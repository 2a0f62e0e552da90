"""Any agent's advice on a position."""

from dataclasses import dataclass
from itertools import compress
from math import inf
from typing import Any

import numpy as np

from kc_agents.coach import cross, solitaire
from kc_agents.coach.alike import as_choices, stand_ins
from kc_agents.loading.names import AgentLike, load
from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.choices import candidates
from kc_agents.search.agent import SearchAgent
from kc_agents.search.appraisal import LEAST_DOUBT
from kc_agents.search.cross.search import quick_move
from kc_env.core.agent import BatchAgent
from kc_env.core.errors import AgentError, brief
from kc_env.core.position import Move, View
from kc_env.cross.moves import CrossMove

COACHES = {"cross": cross, "solitaire": solitaire}

_LOOKED_AHEAD = 4  # moves of a turn: one of thirty would otherwise take seconds


@dataclass(frozen=True)
class RankedMove:
    move: Move
    chance: float | None
    """The chance to win after it, with a k-way draw as 1/k; None if the agent cannot say."""
    reason: str
    """A few words that are true of the position, such as "goes out in 4 moves"."""


@dataclass(frozen=True)
class Advice:
    moves: tuple[RankedMove, ...]
    """Every legal move, best first."""
    turn: tuple[Move, ...]
    """The best move and those that follow it, up to the end of the turn or the next card."""


def advise(agent: AgentLike, view: View[Any]) -> Advice:
    """What an agent, or the one of that name, would do in a position, and why.

    The expert gives every move a chance. A trained policy ranks them all, and gives a chance to
    its choice. Any other agent puts its choice first, and has no opinion of the rest.
    """
    if not isinstance(view, View):
        raise AgentError(f"advice needs a view, such as game.view(), not {brief(view)}")
    giver, coach = load(agent, view.game), COACHES[view.game]
    giver.check_view(view)
    ranked = _rank(giver, view)
    if isinstance(giver, SearchAgent) and giver.seconds is not None:  # its time is spent
        giver = SearchAgent(giver.policy)
    turn, then = [ranked[0].move], view
    while (then := coach.after(then, turn[-1])) is not None:
        if isinstance(giver, SearchAgent) and view.game == "cross" and len(turn) >= _LOOKED_AHEAD:
            turn.append(CrossMove(quick_move(giver.policy, then.array, giver.count)))
        else:
            turn.append(giver.choose(then, seed=len(turn)))
    return Advice(tuple(ranked), tuple(turn))


def _rank(agent: BatchAgent, view: View[Any]) -> list[RankedMove]:
    coach, like = COACHES[view.game], stand_ins(view)
    distinct = list(dict.fromkeys(like.values()))
    scores = dict.fromkeys(distinct, 0.0)
    chances: dict[Move, float] = {}
    proved: dict[Move, float] = {}
    has_choice = len(candidates(view.game, view.array).moves) > 1
    if isinstance(agent, SearchAgent):
        found = agent.appraise(view.array, as_choices([distinct]))
        scores.update(zip(distinct, found.scores.tolist(), strict=True))
        chances.update(zip(distinct, found.chances.tolist(), strict=True))
        proved.update((move, chances[move]) for move in compress(distinct, found.noise == 0))
        choice = max(distinct, key=scores.__getitem__) if has_choice else agent.choose(view)
    else:
        choice = agent.choose(view, seed=0)
    if isinstance(agent, PolicyAgent):
        logits, (chance,) = agent.judge(view.array, as_choices([distinct]))
        scores.update(zip(distinct, logits.tolist(), strict=True))
        if has_choice:  # where it has learned to judge
            chances[like[choice]] = float(np.clip(chance, LEAST_DOUBT, 1 - LEAST_DOUBT))
    wins = {move: count for move in distinct if (count := coach.wins_in(view, move))}
    if isinstance(agent, SearchAgent | PolicyAgent):
        chances |= dict.fromkeys(wins, 1.0)

    def place(move: Move) -> tuple[float, ...]:
        first = like[move]
        is_other = move != choice, first != like[choice]
        return *is_other, wins.get(first, inf), -scores[first], distinct.index(first)

    return [
        RankedMove(move, chances.get(like[move]), coach.reason(view, move, proved.get(like[move])))
        for move in sorted(like, key=place)
    ]
