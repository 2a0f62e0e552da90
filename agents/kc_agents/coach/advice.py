"""Any agent's advice on a position."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kc_agents.choices import candidates
from kc_agents.coach import cross, solitaire
from kc_agents.coach.alike import as_choices, stand_ins
from kc_agents.expert import Expert
from kc_agents.loading import AgentLike, load
from kc_agents.policy import PolicyAgent
from kc_env.agent import BatchAgent
from kc_env.errors import AgentError, brief
from kc_env.position import Move, View

COACHES = {"cross": cross, "solitaire": solitaire}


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
    its choice. Any other agent puts its choice first and leaves the rest in no particular order.
    """
    if not isinstance(view, View):
        raise AgentError(f"advice needs a view, such as game.view(), not {brief(view)}")
    giver, coach = load(agent, view.game), COACHES[view.game]
    giver.check_view(view)
    ranked = _rank(giver, view)
    if isinstance(giver, Expert) and giver.seconds is not None:  # its time is spent
        giver = Expert(view.game, policy=giver.policy)
    turn, then = [ranked[0].move], view
    while (then := coach.after(then, turn[-1])) is not None:
        turn.append(giver.choose(then, seed=len(turn)))
    return Advice(tuple(ranked), tuple(turn))


def explain(view: View[Any], move: Move, chance: float | None = None, exact: bool = False) -> str:
    """The reason for a move, led by its result where a search has proved that."""
    reason: str = COACHES[view.game].reason(view, move)
    if view.game != "cross" or not exact or reason.startswith(("goes out", "blocks")):
        return reason
    proved = {1.0: "wins by force", 0.5: "draws with best play", 0.0: "loses to best play"}
    return f"{proved[chance]}: {reason}" if chance in proved else reason


def _rank(agent: BatchAgent, view: View[Any]) -> list[RankedMove]:
    like = stand_ins(view)
    distinct = list(dict.fromkeys(like.values()))
    choices, chances = as_choices([distinct]), dict.fromkeys(distinct)
    exact, scores = np.zeros(len(distinct), np.bool_), np.zeros(len(distinct))
    if isinstance(agent, Expert):
        found = agent.appraise(view.array, choices)
        chances.update(zip(distinct, found.chances.tolist(), strict=True))
        exact, scores = found.noise == 0, found.scores
        offered = [
            like[type(distinct[0])(code)] for code in candidates(view.game, view.array).moves
        ]
        choice = max(offered, key=lambda move: scores[distinct.index(move)])
    else:
        choice = agent.choose(view, seed=0)
    if isinstance(agent, PolicyAgent):
        scores, (chance,) = agent.judge(view.array, choices)
        if COACHES[view.game].reason(view, choice).startswith(("goes out", "wins")):
            chances[like[choice]] = 1.0
        elif len(candidates(view.game, view.array).moves) > 1:  # where it has learned to judge
            chances[like[choice]] = float(chance)
    place = {move: distinct.index(first) for move, first in like.items()}
    order = sorted(
        like, key=lambda m: (m != choice, like[m] != like[choice], -scores[place[m]], place[m])
    )
    return [
        RankedMove(
            move, chances[like[move]], explain(view, move, chances[like[move]], exact[place[move]])
        )
        for move in order
    ]
