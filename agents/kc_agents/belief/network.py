"""The network that turns a seat's evidence into a belief about each other hand.

One small network serves every seat and every kind of card. It reads a kind together with its
neighbours in a run, and then again beside a summary of the whole seat, which shows how it plays.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kc_agents.belief.evidence import KIND, SEAT, describe_all
from kc_agents.policy.weights import read_tensors
from kc_env.core.arrays import copied
from kc_env.core.cards import KINDS, RANKS
from kc_env.core.position import Move
from kc_env.cross.belief import BELIEF, TRAITS
from kc_env.kernels.jit import Array

FILE = Path(__file__).parents[1] / "shipped" / "cross-belief.safetensors"
FORMAT, VERSION = "kings-corner-belief", 1
WIDTH, SWEEPS = 64, 8
_RULED_OUT = -20  # a score
_REACH = np.arange(-2, 3)  # ranks below and above
LAYERS = {
    "kind": (len(_REACH) * KIND.size + RANKS, WIDTH),
    "seat": (SEAT.size, WIDTH),
    "summary": (WIDTH, WIDTH),
    "hidden": (WIDTH, WIDTH),
    "card": (WIDTH, 1),
    "traits": (WIDTH, TRAITS),
}
"""The inputs and outputs of each layer."""

_NEIGHBOURS = (np.arange(KINDS)[:, None] + 2 * _REACH) ^ (_REACH & 1)
_NEIGHBOURS[(_NEIGHBOURS < 0) | (_NEIGHBOURS >= KINDS)] = KINDS  # a row of zeros
_RANKS = np.eye(RANKS, dtype=np.float32).repeat(2, axis=0)


class Evidence(NamedTuple):
    """A row for each other seat that has had a turn, and the beliefs, which lack their scores."""

    owners: Array
    seats: Array
    of_kinds: Array
    of_seats: Array
    beliefs: Array

    @classmethod
    def of(cls, views: Array, moves: Array, counts: Array) -> "Evidence":
        """`moves` has a row for each view, whose first `counts` entries led to it."""
        others = int(views["players"].max(initial=2)) - 1
        kinds = np.zeros((len(views), others, KINDS + 1, KIND.size), np.float32)
        seats = np.zeros((len(views), others, SEAT.size), np.float32)
        beliefs = np.zeros(len(views), BELIEF)
        has_moved = np.zeros((len(views), others), np.bool_)
        describe_all(copied(views), moves, counts, kinds, seats, beliefs, has_moved)
        owners, places = np.nonzero(has_moved)
        near = kinds[owners, places].take(_NEIGHBOURS, axis=1)
        near = near.reshape(len(owners), KINDS, len(_REACH) * KIND.size)
        of_kinds = np.dstack([near, np.broadcast_to(_RANKS, (len(owners), KINDS, RANKS))])
        numbers = (views["seat"][owners] + places + 1) % views["players"][owners]
        return cls(owners, numbers, of_kinds, seats[owners, places], beliefs)

    def scored(self, kinds: Array, traits: Array) -> Array:
        """The beliefs, with the scores that `forward` gave."""
        self.beliefs["cards"][self.owners, self.seats] = kinds.repeat(2, axis=1)
        self.beliefs["traits"][self.owners, self.seats] = traits
        self.beliefs["sweeps"] = SWEEPS
        return self.beliefs


def forward(tensors: Mapping[str, Any], of_kinds: Any, of_seats: Any) -> tuple[Any, Any]:
    """The scores of each row's kinds and traits. It takes NumPy's arrays, or torch's to train."""

    def layer(name: str, inputs: Any) -> Any:
        return inputs @ tensors[f"{name}.weight"] + tensors[f"{name}.bias"]

    seats = layer("seat", of_seats[:, None])
    kinds = (layer("kind", of_kinds) + seats).clip(min=0)
    summaries = layer("summary", kinds.mean(1)[:, None]) + seats
    kinds = (layer("hidden", kinds) + summaries).clip(min=0)
    return layer("card", kinds)[:, :, 0], layer("traits", kinds.mean(1)[:, None])[:, 0]


@cache
def _shipped() -> dict[str, Array]:
    return read_tensors(FILE, FORMAT, VERSION)[0]


def beliefs(views: Array, pasts: Sequence[Sequence[Move] | None] = ()) -> Array:
    """The shipped belief for each view, from the moves that led to it if they are known."""
    pasts = [past or () for past in pasts or [()] * len(views)]
    counts = np.array([len(past) for past in pasts], np.int64)
    longest = counts.max(initial=0)
    moves = np.zeros((len(views), longest), np.int16)
    moves[np.arange(longest) < counts[:, None]] = [m.code for past in pasts for m in past]
    evidence = Evidence.of(views, moves, counts)
    kinds, traits = forward(_shipped(), evidence.of_kinds, evidence.of_seats)
    # The seat that has just moved could not go out, which holds even without a history.
    own = views[evidence.owners]
    is_as_it_left = (own["has_played"] == 0) & (own["draw_at_end"] == 0)
    is_last = (evidence.seats + 1) % own["players"] == own["seat"]
    traits[is_as_it_left & is_last & (counts[evidence.owners] == 0), 0] += _RULED_OUT
    return evidence.scored(kinds, traits)
