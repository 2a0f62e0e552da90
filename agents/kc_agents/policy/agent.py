"""An agent that plays a trained network's best move."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from kc_agents.policy.choices import Choices, candidates, describe
from kc_agents.policy.guide import Guide
from kc_agents.policy.inputs import Features, Views, as_batch, as_single_games
from kc_agents.policy.network import Network
from kc_agents.policy.sizes import FULL_SIZE_ONLY, Size, check_sizes
from kc_agents.policy.weights import load_network, save_network
from kc_env.catalog import spec
from kc_env.core.arrays import valid_views
from kc_env.core.errors import AgentError
from kc_env.core.files import PathLike
from kc_env.core.rules import Rules
from kc_env.kernels.jit import Array

if TYPE_CHECKING:
    from kc_agents.policy.module import PolicyModule

_BLOCK = 512  # views at a time, so that their features stay in the processor's cache
_PLAYED_ODDS = 1 + 1e-6  # just above the highest, so that a tie goes to the move that is played


@dataclass(frozen=True, eq=False)
class Prediction:
    """A network's outputs for each view of a batch."""

    probabilities: Array
    """A row for each view, with a column for each move code. The highest is the move it plays."""
    values: Array
    """The chance that each view's seat wins, with a k-way draw as 1/k."""


class PolicyAgent(Guide):
    _is_quick = True
    plays_small_games = False

    def __init__(self, network: Network, name: str = "policy") -> None:
        self.network, self.name, self.game = network, name, network.game
        self.plays_small_games = network.sizes != FULL_SIZE_ONLY

    @classmethod
    def load(cls, path: PathLike, game: str | None = None, name: str | None = None) -> Self:
        """The agent in a weights file, which must be for `game` if that is given."""
        return cls(load_network(path, game), name or str(path))

    @property
    def encoding(self) -> str:
        return self.network.encoding

    @property
    def plays_for_match(self) -> bool:
        return self.network.knows_matches

    def match_chances(self, states: Array) -> Array:
        return self.network.match_chances(states)

    def check_rules(self, rules: Rules) -> None:
        super().check_rules(rules)
        if (size := Size.of(rules)) not in self.network.sizes:
            trained = " and ".join(map(str, self.network.sizes))
            raise AgentError(f"agent {self.name} plays only {trained}, not {size}")

    def features(self, views: Views) -> Features:
        """What this network reads in these views."""
        return Features._of(self.network.features, views)

    def predict(self, views: Views) -> Prediction:
        """The policy and the values in these views, each of which must have a move to make."""
        table, played, chances = self._judge_candidates(views)
        odds = np.exp(table - table.max(axis=1, keepdims=True))
        odds[np.arange(len(table)), played] = _PLAYED_ODDS
        return Prediction(odds / odds.sum(axis=1, keepdims=True), chances)

    def move_logits(self, views: Views) -> Array:
        """A row for each view, with a column for each move code, and -inf if it is no candidate."""
        return self._judge_candidates(views)[0]

    def _judge_candidates(self, views: Views) -> tuple[Array, Array, Array]:
        """The `move_logits`, the move that it plays, and the chance to win."""
        batch = valid_views(self.game, as_batch(views), to_move=True)
        choices = candidates(self.game, batch)
        logits, chances = self.judge(batch, choices)
        table = np.full((len(batch), spec(self.game).kernels.MOVES), -np.inf, np.float32)
        table[choices.owners, choices.moves] = logits
        return table, choices.moves[choices.likeliest(logits)], chances

    def save(self, path: PathLike) -> None:
        """Write a weights file, which `kc_agents.load` and every command take."""
        save_network(path, self.network)

    def to_torch(self) -> "PolicyModule":
        """A trainable copy of the network, as a `torch.nn.Module`."""
        from kc_agents.policy.module import PolicyModule  # torch takes seconds to import

        return PolicyModule.of(self.network)

    def judge(self, views: Array, choices: Choices) -> tuple[Array, Array]:
        check_sizes(self, views)
        network = self.network
        if network.features.sees_scores and not network.knows_matches:
            views = as_single_games(views)
        logits, chances = np.empty(len(choices.moves), np.float32), np.empty(len(views), np.float32)
        for block, moves, some in choices.blocks(_BLOCK):
            positions, rows = describe(network.features, views[block], some)
            summaries = network.summarise(positions)
            chances[block] = network.chances(summaries)
            if len(rows):
                logits[moves] = network.logits(summaries, rows, some.owners)
        return logits, chances
