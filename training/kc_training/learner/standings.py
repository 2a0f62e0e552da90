"""Teaching the network to judge a match between its games.

Each game of a match is an episode of its own for PPO, which ends with these chances as its result.
That keeps the next deal's noise out of the advantages. The chances that a game began with are in
turn fitted to those that it ended with, and so to the results of matches.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, relu

from kc_agents.policy.features.cross import standings
from kc_env.cross.rules import MAX_SEATS
from kc_env.device.launcher import DeviceLauncher
from kc_env.device.records import Records
from kc_training.learner.arena import Results
from kc_training.learner.networks import Actor


class DeviceStandings(NamedTuple):
    """`standings.describe`, on the device."""

    rows: Tensor
    guesses: Tensor

    @classmethod
    def of(cls, states: Records, after: bool, launch: DeviceLauncher) -> "DeviceStandings":
        shape = len(states), MAX_SEATS
        found = cls(launch.empty((*shape, standings.SIZE)), launch.empty(shape))
        launch(standings.fill, len(states), states, after, *found)
        return found

    def logits(self, actor: Actor) -> Tensor:
        """Of each seat's winning the match."""
        corrections: Tensor = actor.layers["standing_logit"](
            relu(actor.layers["standing"](self.rows))
        )
        return self.guesses + corrections[..., 0]


@torch.no_grad()
def match_chances(actor: Actor, launch: DeviceLauncher, states: Records) -> Tensor:
    """The twin of `Network.match_chances`."""
    return DeviceStandings.of(states, True, launch).logits(actor).softmax(1)


class MatchGames(NamedTuple):
    """Finished games of matches: the standings before each, and the chances after it."""

    before: DeviceStandings
    chances: Tensor

    @classmethod
    def of(
        cls, results: Sequence[Results], wanted: Tensor, launch: DeviceLauncher
    ) -> "MatchGames | None":
        """Those of `results` that were played at the `wanted` tables, if there are any."""
        if not results:
            return None
        kept = wanted[torch.cat([each.games for each in results])].nonzero()[:, 0]
        states = Records(
            torch.cat([each.states.bytes for each in results]), results[0].states.dtype
        )
        chances = torch.cat([each.shares for each in results])[kept, :MAX_SEATS]
        return (
            cls(DeviceStandings.of(states.take(kept), False, launch), chances)
            if len(kept)
            else None
        )

    def loss(self, actor: Actor) -> Tensor:
        return cross_entropy(self.before.logits(actor), self.chances)
