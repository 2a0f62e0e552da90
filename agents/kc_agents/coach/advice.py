"""Any agent's advice on a position."""

from dataclasses import dataclass, field
from math import inf
from typing import Any

from kc_agents.coach.reasons import (
    COACHES,
    as_agent_sees,
    is_in_match,
    must_stay_in,
    reasons,
    require_full_size,
)
from kc_agents.coach.symmetry import as_choices, distinct_moves, representatives
from kc_agents.loading.names import AgentLike, Expert, load
from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.choices import candidates
from kc_agents.search.agent import SEARCHES, SearchAgent
from kc_agents.search.cross.search import quick_move
from kc_env.core.agent import BatchAgent
from kc_env.core.errors import AgentError, brief
from kc_env.core.position import Move, View
from kc_env.cross.moves import CrossMove

_LOOKED_AHEAD = 4  # moves of a turn that are searched: all of a long turn would take seconds
_GAIN = 0.002  # the least gain in chance for which going out is declined
_SEED = 0  # for every move, so that advice in mid-turn continues the turn that was shown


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
    for_match: bool = False
    """Whether the scores of a match were weighed, so that each chance is to win the match."""


@dataclass(frozen=True)
class _Ranking:
    """An agent's move, and its scores and chances for the distinct moves."""

    choice: Move
    scores: dict[Move, float] = field(default_factory=dict)
    chances: dict[Move, float] = field(default_factory=dict)
    proved: dict[Move, float] = field(default_factory=dict)


def advise(agent: AgentLike, view: View[Any], *, estimate: bool = False) -> Advice:
    """What an agent, or the one of that name, would do in a position, and why.

    The expert gives every move a chance. A trained policy ranks them all, and gives a chance to
    its choice. Any other agent puts its choice first, and does not rank the rest. With
    `estimate`, a choice that has no chance gets the expert's for the end of the turn that is shown.
    """
    if not isinstance(view, View):
        raise AgentError(f"advice needs a view, such as game.view(), not {brief(view)}")
    require_full_size(view.rules)
    adviser, coach = load(agent, view.game), COACHES[view.game]
    adviser.check_view(view)
    judge = _judge_for(adviser) if estimate else adviser
    for_match = is_in_match(view) and getattr(judge, "plays_for_match", False)
    judged, like, distinct = (
        as_agent_sees(view, for_match),
        representatives(view),
        distinct_moves(view),
    )

    ranking = _rank(adviser, view)
    turn, last_view = _turn(adviser, view, ranking.choice)
    chances, chosen = ranking.chances, like[ranking.choice]
    wins = {move: count for move in distinct if (count := coach.wins_in(judged, move))}
    if for_match and chosen not in wins:  # they win the game, and lose the match
        wins = {}
    if isinstance(adviser, PolicyAgent) and not for_match:
        chances |= dict.fromkeys(wins, 1.0)
    elif (
        isinstance(adviser, PolicyAgent) and chosen in wins
    ):  # the match goes on, so a search judges it
        judge = _judge_for(adviser)
    if isinstance(judge, SearchAgent) and chosen not in chances:
        found = judge.appraise(last_view.array, as_choices([[turn[-1]]]), [last_view._moves])
        chances[chosen] = float(found.chances[0])

    def place(move: Move) -> tuple[float, ...]:
        own = like[move]
        is_other = move != ranking.choice, own != chosen
        return *is_other, wins.get(own, inf), -ranking.scores.get(own, 0), distinct.index(own)

    why = reasons(judged, turn, ranking.proved)
    ranked = (RankedMove(m, chances.get(like[m]), why[m]) for m in sorted(like, key=place))
    return Advice(tuple(ranked), tuple(turn), for_match)


def _judge_for(agent: BatchAgent) -> SearchAgent:
    """The search that estimates an agent's chances: over its own network, if it is one."""
    if isinstance(agent, SearchAgent):
        return agent
    return SearchAgent(agent) if isinstance(agent, PolicyAgent) else Expert(agent.game)


def _rank(agent: BatchAgent, view: View[Any]) -> _Ranking:
    if not isinstance(agent, SearchAgent | PolicyAgent):
        return _Ranking(agent.choose(view, _SEED))
    distinct, stays_in = distinct_moves(view), must_stay_in(view)
    has_choice = len(candidates(view.game, view.array).moves) > 1
    choices = as_choices([distinct])

    if isinstance(agent, SearchAgent):
        found = agent.appraise(view.array, choices, [view._moves])
        scores = dict(zip(distinct, found.scores.tolist(), strict=True))
        chances = dict(zip(distinct, found.chances.tolist(), strict=True))
        proved = {
            m: chances[m] for m, noise in zip(distinct, found.noise, strict=True) if not noise
        }
        choice = distinct[found.scores.argmax()]
        if stays_in:
            choice = agent.choose(view)
        elif not has_choice:  # its way out, unless in a match the search has found better
            own = agent.choose(view)
            if not (
                is_in_match(view) and chances[choice] > chances[representatives(view)[own]] + _GAIN
            ):
                choice = own
        return _Ranking(choice, scores, chances, proved)

    logits, _ = agent.judge(view.array, choices)
    choice, scores = agent.choose(view, _SEED), dict(zip(distinct, logits.tolist(), strict=True))
    if stays_in or not has_choice:  # the network has not learned to judge such a position
        return _Ranking(choice, scores)
    chance = SEARCHES[view.game].own_chances(agent, view.array)
    return _Ranking(choice, scores, {representatives(view)[choice]: float(chance[0])})


def _turn(agent: BatchAgent, view: View[Any], first: Move) -> tuple[list[Move], View[Any]]:
    """The agent's moves from `first` on, and the view in which it makes the last of them."""
    if (
        isinstance(agent, SearchAgent) and agent.seconds is not None
    ):  # the first move used up its time
        agent = SearchAgent(agent.policy)
    turn = [first]
    while (then := COACHES[view.game].after(view, turn[-1])) is not None:
        view = then
        if isinstance(agent, SearchAgent) and view.game == "cross" and len(turn) >= _LOOKED_AHEAD:
            turn.append(CrossMove(quick_move(agent.policy, view.array, agent.count)))
        else:
            turn.append(agent.choose(view, _SEED))
    return turn, view
