"""The `sharp` player: the trained network, except that it never keeps a playable card."""

from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.choices import candidates, losing_ways_out
from kc_env.core.agent import BatchAgent
from kc_env.core.arrays import valid_batch
from kc_env.kernels.jit import Array


class Sharp(BatchAgent):
    """Makes the network's likeliest move among those that `plays="forced"` would allow.

    The network is told that plays are forced. That is true of its own seat alone, but it wins more.
    """

    _is_quick = True
    plays_small_games = False

    def __init__(self, policy: PolicyAgent) -> None:
        self.policy, self.name, self.game = policy, "sharp", "cross"

    @property
    def plays_for_match(self) -> bool:
        return self.policy.plays_for_match

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        views, _ = valid_batch(self.game, views, seeds)
        forced = views.copy()
        forced["plays_forced"] |= ~losing_ways_out(views)  # it holds a card to stay in a match
        choices = candidates(self.game, forced)
        logits, _ = self.policy.judge(forced, choices)
        moves: Array = choices.moves[choices.likeliest(logits)]
        return moves
