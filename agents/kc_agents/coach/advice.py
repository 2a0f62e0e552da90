"""Any agent's advice on a position."""

from dataclasses import dataclass, field
from math import inf
from typing import Any

import numpy as np

from kc_agents.coach.opponents import (
    Basis,
    Seated,
    TableExpert,
    can_simulate,
    imagined,
    known_opponents,
    stand_in,
)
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
from kc_agents.search.cross.forecast import forecast
from kc_agents.search.cross.playouts import HINT_SEED
from kc_agents.search.cross.proofs import DEEP_NODES
from kc_agents.search.cross.search import quick_move
from kc_agents.search.solitaire.winnable import given_winnable
from kc_env.core.agent import BatchAgent
from kc_env.core.errors import AgentError, brief
from kc_env.core.position import Move, View
from kc_env.cross.moves import CrossMove

_LOOKED_AHEAD = 4  # moves of a turn that are searched: all of a long turn would take seconds
_GAIN = 0.002  # the least gain in chance for which going out is declined
_SPARE_NODES = DEEP_NODES + DEEP_NODES // 10  # for an ending, and then for its moves


@dataclass(frozen=True)
class RankedMove:
    move: Move
    chance: float | None
    """The chance to win after it, with a k-way draw as 1/k; None if the agent cannot say."""
    reason: str
    """What it does and why, to follow "It", as in "plays 10H on JS, so your 9C can go on top"."""


@dataclass(frozen=True)
class Advice:
    moves: tuple[RankedMove, ...]
    """Every legal move, best first."""
    turn: tuple[Move, ...]
    """The best move and those that follow it, up to the end of the turn or the next card."""
    for_match: bool = False
    """Whether the scores of a match were weighed, so that each chance is to win the match."""
    basis: Basis = field(default_factory=Basis)
    """Whose play the chances hold for, and against whom."""


@dataclass(frozen=True)
class _Ranking:
    """An agent's move, and its scores and chances for the distinct moves."""

    choice: Move
    scores: dict[Move, float] = field(default_factory=dict)
    chances: dict[Move, float] = field(default_factory=dict)
    proved: dict[Move, float] = field(default_factory=dict)


def advise(
    agent: AgentLike,
    view: View[Any],
    *,
    estimate: bool = False,
    opponents: Seated = None,
    winnable: bool = False,
) -> Advice:
    """What an agent, or the one of that name, would do in a position, and why.

    The expert gives every move a chance. A trained policy ranks them all, and gives a chance to
    its choice. Any other agent puts its choice first, and does not rank the rest. With `estimate`,
    the choice always has a chance. `opponents` and `winnable` say what the chances are to hold for.
    """
    if not isinstance(view, View):
        raise AgentError(f"advice needs a view, such as game.view(), not {brief(view)}")
    require_full_size(view.rules)
    adviser, coach = load(agent, view.game), COACHES[view.game]
    adviser.check_view(view)
    known = known_opponents(opponents, view.rules, winnable)
    judge, basis = None, Basis(adviser.name, winnable=winnable)
    if estimate or isinstance(adviser, SearchAgent | PolicyAgent):
        judge, basis = _judge_for(adviser, known, view, winnable)
        adviser = judge if isinstance(adviser, SearchAgent) else adviser
    for_match = is_in_match(view) and getattr(judge or adviser, "plays_for_match", False)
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
    if judge and chosen not in chances:
        if basis.player == adviser.name and not coach.ends_game(last_view, turn[-1]):
            chances[chosen] = _own_chance(adviser, judge, view, ranking.choice)
        else:
            found = judge.appraise(last_view.array, as_choices([[turn[-1]]]), [last_view._moves])
            chances[chosen] = float(found.chances[0])
    if winnable:
        given = given_winnable(view.array[0], np.array(list(chances.values())))
        chances = dict(zip(chances, given.tolist(), strict=True))

    def place(move: Move) -> tuple[float, ...]:
        own = like[move]
        is_other = move != ranking.choice, own != chosen
        return *is_other, wins.get(own, inf), -ranking.scores.get(own, 0), distinct.index(own)

    why = reasons(judged, turn, ranking.proved)
    ranked = (RankedMove(m, chances.get(like[m]), why[m]) for m in sorted(like, key=place))
    return Advice(tuple(ranked), tuple(turn), for_match, basis)


def _judge_for(
    agent: BatchAgent, known: list[BatchAgent | None], view: View[Any], winnable: bool
) -> tuple[TableExpert, Basis]:
    """The search that estimates an agent's chances, over its own network if it is one."""
    if isinstance(agent, SearchAgent):
        expert = agent
    else:
        expert = SearchAgent(agent) if isinstance(agent, PolicyAgent) else Expert(agent.game)
    is_policy = isinstance(agent, PolicyAgent)
    assumed = agent if is_policy else expert
    # An agent is judged on its own later moves if those can be simulated at a known table.
    player = agent if is_policy or (can_simulate(agent) and any(known)) else expert
    opponents = imagined([each or assumed for each in known], expert.policy, view.rules)
    names = tuple(each.name if each else None for each in known)
    basis = Basis(player.name, names, assumed.name, winnable)
    return TableExpert(expert, opponents, _SPARE_NODES), basis


def _own_chance(agent: BatchAgent, judge: TableExpert, view: View[Any], move: Move) -> float:
    """The chance of an agent that does not search, if it makes this move and all the later ones."""
    if view.game == "solitaire":
        if len(candidates(view.game, view.array).moves) > 1:
            return float(SEARCHES[view.game].own_chances(judge.policy, view.array)[0])
        return float(judge.appraise(view.array, as_choices([[move]])).chances[0])
    player = stand_in(agent, judge.policy, bool(view.array["plays_forced"][0]))
    moves = np.array([move.code])
    found = forecast(judge.policy, player, judge.opponents, view.array, moves, [view._moves])
    return float(found[0])


def _rank(agent: BatchAgent, view: View[Any]) -> _Ranking:
    if not isinstance(agent, SearchAgent | PolicyAgent):
        return _Ranking(agent.choose(view, HINT_SEED))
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
    scores = dict(zip(distinct, logits.tolist(), strict=True))
    return _Ranking(agent.choose(view, HINT_SEED), scores)


def _turn(agent: BatchAgent, view: View[Any], first: Move) -> tuple[list[Move], View[Any]]:
    """The agent's moves from `first` on, and the view in which it makes the last of them."""
    if isinstance(agent, TableExpert):
        agent.seconds = None  # the first move used up its time
    turn = [first]
    while (then := COACHES[view.game].after(view, turn[-1])) is not None:
        view = then
        if isinstance(agent, TableExpert) and view.game == "cross" and len(turn) >= _LOOKED_AHEAD:
            turn.append(CrossMove(quick_move(agent.policy, view.array, agent.count, agent.solver)))
        else:
            turn.append(agent.choose(view, HINT_SEED))
    return turn, view
