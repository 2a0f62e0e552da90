"""An agent's chance against given opponents, found by playing imagined games to their end."""

import numpy as np

from kc_agents.policy.guide import Guide
from kc_agents.policy.inputs import as_single_games
from kc_agents.search.appraisal import Pasts, clip_estimates
from kc_agents.search.cross.calibration import edge, sharpen, sharpness, shift
from kc_agents.search.cross.ending import is_ending
from kc_agents.search.cross.hidden import deal_hidden
from kc_agents.search.cross.opponents import Opponents
from kc_agents.search.cross.playouts import can_be_judged, look_ahead
from kc_env.core.agent import BatchAgent
from kc_env.kernels.jit import Array

_SHORT_PLAYOUTS = 128  # where they go only as far as the seat's next choice


def forecast(
    policy: Guide,
    player: BatchAgent,
    opponents: Opponents,
    views: Array,
    moves: Array,
    pasts: Pasts = (),
) -> Array:
    """For each view, the chance of `player`, who makes its move in `moves` and all the later ones.

    Where `policy` holds every seat, its own estimate saves playing the games out. In a match it
    also judges the scores that each game ends with.
    """
    views = views if policy.plays_for_match else as_single_games(views)

    def played(some: Array, count: int, decay: float) -> Array:
        known = [pasts[i] for i in some.tolist()] if pasts else ()
        states = deal_hidden(views[some], opponents.clues(views[some], known), range(count))
        own = None if player is policy else player
        firsts = moves[some].repeat(count)
        values = look_ahead(policy, states, range(count), decay, opponents, own, firsts)
        means: Array = values.mean(axis=1)
        return means

    if player is not policy or opponents.agents:
        chances = played(np.arange(len(views)), opponents.playouts, decay=1)
    else:
        chances = own_chances(policy, views)
        # An ending hides nothing, so the policy has only one way to play it out.
        is_fixed = is_ending(views) & (not opponents.experts)
        if len(fixed := np.flatnonzero(is_fixed)):
            chances[fixed] = played(fixed, 1, decay=1)
        if len(unjudged := np.flatnonzero(~is_fixed & ~can_be_judged(views))):
            chances[unjudged] = played(unjudged, _SHORT_PLAYOUTS, decay=0)
    return clip_estimates(shift(chances, -opponents.experts * edge(views)))


def own_chances(policy: Guide, views: Array) -> Array:
    """The chances that a network gives without a search, for views of one kind."""
    for_match, players = policy.plays_for_match and views["target"].any(), views["players"]
    factors = sharpness(policy, bool(for_match), players, False, views["plays_forced"])
    return sharpen(policy.chances(views).astype(np.float64), players, factors)
