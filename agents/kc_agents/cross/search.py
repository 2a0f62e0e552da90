"""Search in the cross game: look-ahead over the hidden cards, and the exact ending.

The policy finishes the turn that each move begins. From there the game is played on in `count`
deals of the hidden cards, the same deals for every move, until the network can judge it. What that
finds is weighed against the policy's own opinion, so that noise does not overrule it.
"""

import numpy as np

from kc_agents.appraisal import Appraisal
from kc_agents.choices import Choices
from kc_agents.cross.hidden import deal_hidden
from kc_agents.cross.playouts import finish_turns, look_ahead
from kc_agents.policy import PolicyAgent
from kc_env.jit import Array

DEFAULT_COUNT = 64


def appraise(policy: PolicyAgent, views: Array, choices: Choices, count: int) -> Appraisal:
    logits, owners = policy.judge(views, choices)[0], choices.owners
    ends = deal_hidden(views, 1)[owners, 0]
    finish_turns(policy, ends, choices.moves)
    live = np.flatnonzero(ends["ending"] == 0)
    states = deal_hidden(views, count)[owners[live]]
    for name in ("piles", "idle", "has_played"):
        states[name] = ends[name][live, None]
    seats = ends["turn"][live]
    states["hands"][np.arange(len(live)), :, seats] = ends["hands"][live, seats][:, None]
    values = np.ones((len(ends), count))
    rounds = np.ones(states.size, np.int64)
    values[live] = look_ahead(policy, states.ravel(), rounds, 100).reshape(-1, count)
    lead = choices.best(logits + 1e6 * ends["ending"])[owners]
    gaps = values - values[lead]
    noise = np.hypot(gaps.std(axis=1) / count**0.5, 0.02) * (ends["ending"] == 0)
    chances = values.mean(axis=1)
    return Appraisal(chances, noise, chances + 0.02 * (logits - logits[lead]) + ends["ending"])
