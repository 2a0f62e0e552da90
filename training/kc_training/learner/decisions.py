"""Candidate moves and their features, made on the learner's device by the agents' own kernels."""

from typing import NamedTuple, Self

import torch
from torch import Tensor

from kc_agents.policy.choices import MOST_CANDIDATES, feature_loop, listing_loop
from kc_agents.policy.features.versions import CANDIDATES, FeatureSet
from kc_env.device.launcher import DeviceLauncher
from kc_env.device.records import Records

_FEATURE_COST = 12  # in steps of a game


class Candidates(NamedTuple):
    """For each of `games`, a row of `moves` whose first `counts` entries are its candidates."""

    games: Tensor
    moves: Tensor
    counts: Tensor

    @classmethod
    def of(cls, game: str, views: Records, games: Tensor, launch: DeviceLauncher) -> Self:
        moves = games.new_empty(len(games), MOST_CANDIDATES)
        counts = torch.empty_like(games)
        launch(listing_loop(CANDIDATES[game]), len(games), views, games, moves, counts)
        return cls(games, moves[:, : int(counts.max()) if len(games) else 1], counts)

    @classmethod
    def none(cls, games: Tensor) -> Self:
        """No move in any of these games, for when only their positions are wanted."""
        return cls(games, games.new_empty(len(games), 1), torch.zeros_like(games))

    def select(self, keep: Tensor) -> Self:
        kept = keep.nonzero()[:, 0]
        return type(self)(*(tensor.index_select(0, kept) for tensor in self))

    def at(self, places: Tensor) -> Tensor:
        """Each game's move at this place among its candidates."""
        return self.moves.gather(1, places[:, None])[:, 0]


class Decisions(NamedTuple):
    """The features of positions, and of their candidate moves."""

    positions: Tensor
    rows: Tensor
    owners: Tensor
    """For each row, the position that it belongs to."""
    places: Tensor
    """Where each row goes in a flattened table of `width` candidates for each position."""
    width: int

    @classmethod
    def of(
        cls, features: FeatureSet, views: Records, candidates: Candidates, launch: DeviceLauncher
    ) -> Self:
        games, moves, counts = candidates
        starts = torch.cat([counts.new_zeros(1), counts.cumsum(0)])
        total, width = int(starts[-1]), moves.shape[1]
        positions = launch.empty((len(games), features.position.size))
        rows = launch.empty((total, features.move.size))
        owners = torch.repeat_interleave(counts, output_size=total)
        places = owners * width + torch.arange(total, device=launch.device) - starts[owners]
        arguments = views, games, moves.take(places), starts, (positions, rows)
        launch(feature_loop(features.kernels), len(games), *arguments, cost=_FEATURE_COST)
        return cls(positions, rows, owners, places, width)
