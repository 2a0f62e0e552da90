"""The ways to finish a turn. The policy plays on from each move, which gives that move's *line*."""

from typing import NamedTuple

import numpy as np

from kc_agents.policy.choices import Choices
from kc_agents.policy.features.cross.match_result import OPEN, WON, match_result
from kc_agents.policy.guide import Guide
from kc_agents.search.cross.hidden import any_states
from kc_agents.search.cross.playouts import finish_turns, play, shares
from kc_env.cross.going_out import tally, top_cards
from kc_env.cross.rules import BLOCKED, END, WENT_OUT, first_cards
from kc_env.kernels.jit import Array, kernel
from kc_env.kernels.streams import mix


class Lines(NamedTuple):
    """The distinct lines of some views, as `Choices` of their first moves."""

    choices: Choices
    logits: Array
    """The policy's logit for the first move."""
    ends: Array
    """The state before `end`, or after going out. Its hidden cards are arbitrary."""
    ends_game: Array
    results: Array
    """The seat's share where the line settles it, or else NaN."""

    @property
    def goes_out(self) -> Array:
        found: Array = self.ends["ending"] == WENT_OUT
        return found

    @property
    def is_settled(self) -> Array:
        found: Array = ~np.isnan(self.results)
        return found


def find_lines(policy: Guide, views: Array, choices: Choices, logits: Array) -> tuple[Lines, Array]:
    """The lines, and for each of `choices` the index of its line."""
    owners = choices.owners
    ends = any_states(views)[owners]
    finish_turns(policy, ends, choices.moves)
    keys = owners.astype(np.uint64)
    _hash_ends(ends, keys)
    firsts, line_of = _merge(keys, logits)
    ends = ends[firsts]
    ends_game, results = _results(views[owners[firsts]], ends)
    first_moves = Choices(choices.moves[firsts], np.searchsorted(firsts, choices.starts))
    return Lines(first_moves, logits[firsts], ends, ends_game, results), line_of


@kernel
def _hash_ends(ends: Array, keys: Array) -> None:
    """Mix into each key what a turn has left, such that the order of its moves does not count."""
    for i in range(len(ends)):
        end = ends[i]
        key = mix(keys[i]) + np.uint64(tally(end["hands"][end["turn"]]))
        key = mix(key) + np.uint64(tally(first_cards(end["piles"])))
        keys[i] = mix(key) + np.uint64(2 * tally(top_cards(end["piles"])) + end["has_played"])


def _merge(keys: Array, logits: Array) -> tuple[Array, Array]:
    """Keep only the likeliest of the moves that share a key.

    Returns the indices of the kept moves, in order, and for each move the place of its key's.
    """
    by_logit = np.argsort(-logits, kind="stable")
    distinct_keys, places = np.unique(keys[by_logit], return_index=True)
    representatives = by_logit[places][np.searchsorted(distinct_keys, keys)]
    firsts, line_of = np.unique(representatives, return_inverse=True)
    return firsts, line_of


def _results(views: Array, ends: Array) -> tuple[Array, Array]:
    """Which lines end the game, and the share of their seat where no hidden card can change it."""
    states, seats = ends.copy(), ends["turn"]
    live = np.flatnonzero(ends["ending"] == 0)
    play(states, live, np.full(len(live), END))
    ends_game = (ends["ending"] == WENT_OUT) | (states["ending"] == BLOCKED)

    results, in_match = np.full(len(ends), np.nan), views["target"] > 0
    decided = ends_game & ~in_match
    results[decided] = shares(states[decided], seats[decided])
    for line in np.flatnonzero(ends_game & in_match):
        result = match_result(views[line], ends["hands"][line, seats[line]])
        if result != OPEN:
            results[line] = result == WON
    return ends_game, results
