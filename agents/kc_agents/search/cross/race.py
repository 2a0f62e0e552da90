"""A race between lines: each is played on in the same sampled deals, and the worst drop out."""

from math import ceil
from typing import NamedTuple

import numpy as np

from kc_agents.policy.guide import Guide
from kc_agents.search.appraisal import clip_estimates
from kc_agents.search.cross.ending import is_ending
from kc_agents.search.cross.hidden import deal_hidden
from kc_agents.search.cross.lines import Lines
from kc_agents.search.cross.opponents import Opponents
from kc_agents.search.cross.playouts import can_be_judged, look_ahead
from kc_env.kernels.jit import Array

GAMES_AT_ONCE = 1 << 16

# These were fitted to the results of self-play games, continued with the real hidden hands.
_SEARCH_WEIGHT = 0.8  # of the look-ahead in the log-odds; the network's own chance has the rest
_LOGIT_WEIGHT = 0.015  # log-odds that a line loses for each logit below the policy's choice
_MOST_LOGITS = 8.0  # that count against a line
_ERROR = 0.06  # the error that more deals would not reduce, in standard deviations of one game

# An ending has only one deal, so its lines are played much further.
_ENDING_ERROR, _ENDING_DECAY = 0.2, 0.9
_ENDING_PLAYOUTS = 8  # against other agents than the policy, since those may play by chance
_ENDING_OPTIMISM = 0.4  # in log-odds: the best of such playouts overrates a single game

_STAGES = (8, 3, 1)  # lines are compared after `count` divided by each of these
_STANDARD_ERRORS = 1.5  # by which a line may trail and stay in
_RARE_EVENTS = 0.2  # an extra margin, divided by the deals, since few deals can miss a rare event
_LEAST_DEVIATION = 0.02
_HOPELESS = 0.01  # if going out leaves less than this chance of a match, other moves may beat it


class Race(NamedTuple):
    """For each line."""

    chances: Array
    noise: Array
    """The standard error of its gap to its view's leader."""
    is_leader: Array


class _Priors(NamedTuple):
    """What the network thinks of each line without looking ahead."""

    chances: Array
    """Its chance for the view that the line starts from, or NaN where that is no guide."""
    discounts: Array
    """What to take from the line's log-odds."""


def race(
    policy: Guide,
    views: Array,
    clues: Array,
    lines: Lines,
    count: int,
    only_best: bool,
    opponents: Opponents,
) -> Race:
    """Race the lines of views of which all or none are endings, over `count` deals.

    With `only_best`, a line is played no further once it has dropped out or is the last one in.
    """
    owners, in_ending = lines.choices.owners, is_ending(views)[0]
    if in_ending:
        count = min(count, _ENDING_PLAYOUTS) if opponents.agents else 1
    else:
        opponents = opponents.for_look_ahead(policy)
    decay = _ENDING_DECAY if in_ending else 0.0
    priors = _priors(policy, views, lines)
    values = np.zeros((len(owners), count), np.float32)
    is_in, dealt = np.ones(len(owners), np.bool_), 0
    for deals in sorted({ceil(count / stage) for stage in _STAGES}):
        is_wanted = ~lines.is_settled
        if only_best:
            lines_in = np.bincount(owners, is_in)[owners]
            is_wanted &= is_in & (lines_in > 1)
        wanted = np.flatnonzero(is_wanted)
        new = range(dealt, deals)
        values[wanted, dealt:deals] = play_on(
            policy, views, clues, lines, wanted, new, decay, opponents
        )
        so_far, dealt = values[:, :deals], deals

        chances = _weigh(so_far.mean(axis=1, dtype=np.float64), priors)
        chances = np.where(lines.is_settled, lines.results, chances)
        leaders = _leaders(lines, chances, is_in)
        deviation = np.maximum(np.sqrt(chances * (1 - chances)), _LEAST_DEVIATION)
        deviation = np.maximum(deviation, deviation[leaders])
        sampling_error = (so_far - so_far[leaders]).std(axis=1) / np.sqrt(max(1, deals - 1))
        margin = _STANDARD_ERRORS * sampling_error + _RARE_EVENTS * deviation / deals
        is_in &= chances + margin >= chances[leaders]

    noise = np.hypot(sampling_error, (_ENDING_ERROR if in_ending else _ERROR) * deviation)
    noise[lines.is_settled & lines.is_settled[leaders]] = 0
    chances = np.where(lines.is_settled, chances, clip_estimates(chances))
    return Race(chances, noise, leaders == np.arange(len(owners)))


def _leaders(lines: Lines, chances: Array, is_in: Array) -> Array:
    """For each line, the best of its view that is still in.

    A sure win comes first, and so does going out, unless that throws a match away.
    """
    comes_first = (lines.goes_out & (chances > _HOPELESS)) | (lines.results == 1)
    return lines.choices.best(np.where(is_in, chances + comes_first, -1))[lines.choices.owners]


def _priors(policy: Guide, views: Array, lines: Lines) -> _Priors:
    owners = lines.choices.owners
    chances = np.where(can_be_judged(views), policy.chances(views), np.nan)[owners]
    below_best = lines.logits[lines.choices.best(lines.logits)][owners] - lines.logits
    discounts = _LOGIT_WEIGHT * np.minimum(below_best, _MOST_LOGITS)
    discounts += _ENDING_OPTIMISM * (is_ending(views) & (views["target"] == 0))[owners]
    chances[lines.ends_game], discounts[lines.ends_game] = np.nan, 0  # the scores decide these
    return _Priors(chances, discounts)


def _weigh(means: Array, priors: _Priors) -> Array:
    """A weighted mean, in log-odds, of the look-ahead and the prior. Certainties stay certain."""
    prior = np.where(np.isnan(priors.chances), means, priors.chances).clip(1e-4, 1 - 1e-4)
    means = means.clip(0, 1)
    wins = means**_SEARCH_WEIGHT * prior ** (1 - _SEARCH_WEIGHT) * np.exp(-priors.discounts)
    losses = (1 - means) ** _SEARCH_WEIGHT * (1 - prior) ** (1 - _SEARCH_WEIGHT)
    chances: Array = wins / (wins + losses)
    return chances


def play_on(
    policy: Guide,
    views: Array,
    clues: Array,
    lines: Lines,
    wanted: Array,
    deals: range,
    decay: float,
    opponents: Opponents,
) -> Array:
    """The value of each of the `wanted` lines in each of these deals, by `look_ahead`."""
    needed, places = np.unique(lines.choices.owners[wanted], return_inverse=True)
    step, values = max(1, GAMES_AT_ONCE // max(1, len(wanted))), []
    for first in range(0, len(deals), step):
        some = deals[first : first + step]
        states = deal_hidden(views[needed], clues[needed], some)[places]
        repeat_turns(lines.ends[wanted], states)
        values.append(look_ahead(policy, states, some, decay, opponents))
    return np.hstack(values)


def repeat_turns(ends: Array, states: Array) -> None:
    """Copy what each line has done into its row of deals."""
    for name in ("piles", "idle", "has_played", "ending", "winners"):
        states[name] = ends[name][:, None]
    rows, seats = np.arange(len(ends)), ends["turn"]
    states["hands"][rows, :, seats] = ends["hands"][rows, seats][:, None]
