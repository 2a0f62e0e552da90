"""Search in the cross game: look-ahead over the hidden cards, and the exact ending.

The policy finishes the turn that each move begins, which gives a *line*. Every line is played on
in the same `count` deals of the hidden cards, up to the seat's next choice, where the network
judges it. Lines that fall behind drop out along the way. With two players and no stock there is
only one deal, so its lines are played much further, and an exact search has the last word.
"""

from typing import NamedTuple

import numpy as np

from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.choices import Choices, candidates
from kc_agents.search.appraisal import LEAST_DOUBT, Appraisal
from kc_agents.search.cross.ending import UNSOLVED, is_ending, solve
from kc_agents.search.cross.hidden import deal_hidden
from kc_agents.search.cross.playouts import finish_turns, look_ahead, mark_tables, play, shares
from kc_agents.search.cross.way_out import first_steps
from kc_env.cross.rules import BLOCKED, END
from kc_env.kernels.jit import Array

DEFAULT_COUNT = 32
NODES_PER_COUNT = 2000

# The first four were fitted to how self-play games went on from the real hidden hands.
_TRUST = 0.8  # the look-ahead's weight in the log-odds; the rest is the network's direct view
_DISLIKE = 0.015  # the log-odds that a line loses for each unit of logit below the policy's choice
_MOST_DISLIKED = 8.0
_ERROR = 0.06  # what more deals would not cure, as a multiple of one game's standard deviation
_ENDING_ERROR, _ENDING_PATIENCE = 0.2, 0.9
_ENDING_OPTIMISM = 0.4  # the log-odds by which the best of single games flatters an unsolved ending
# A lead is kept more often than the look-ahead says. These factors on its log-odds, for 2, 3 and 4
# players, were fitted to seed 1 of eval/benchmarks/calibration.py.
_SHARPNESS = np.array([1.27, 1.2, 1.11])
_STAGES = (8, 3, 1)  # lines are compared after `count` divided by each of these
_AT_ONCE = 1 << 16  # imagined games


class _Lines(NamedTuple):
    """The distinct ways to finish the turn, as `Choices` of their first moves."""

    choices: Choices
    ends: Array
    """A state at the end of each, of which only what its seat can see is meant."""
    results: Array
    """The seat's share if the line ends the game, or else NaN."""
    discounts: Array
    """What to take from the log-odds that the look-ahead gives."""
    anchors: Array
    """The network's chance for the view that each starts from, or NaN if it has none."""


def appraise(
    policy: PolicyAgent, views: Array, choices: Choices, count: int, only_best: bool = False
) -> Appraisal:
    """The chance to win after each of `choices`.

    With `only_best`, the best moves are the same and are found sooner, but the rest is rough.
    """
    found = Appraisal(*np.empty((3, len(choices.moves))))
    parts = np.arange(len(views)) // max(1, _AT_ONCE // count) * 2 + is_ending(views)
    for part in np.unique(parts):
        keep = parts == part
        some = _appraise_alike(policy, views[keep], choices.select(keep), count, only_best)
        for whole, piece in zip(found, some, strict=True):
            whole[keep[choices.owners]] = piece
    return found


def quick_move(policy: PolicyAgent, view: Array, count: int) -> int:
    """For a batch of one view, the policy's move, unless an exact search shows a win."""
    if (step := int(first_steps(view)[0])) != END:
        return step
    choices = candidates("cross", view)
    logits = policy.judge(view, choices)[0]
    if is_ending(view)[0]:
        proved = _prove(view, choices, logits, count * NODES_PER_COUNT, only_best=True)
        logits[proved.values == 1] = np.inf
    return int(choices.moves[logits.argmax()])


def _appraise_alike(
    policy: PolicyAgent, views: Array, choices: Choices, count: int, only_best: bool
) -> Appraisal:
    """Appraise views of which all or none are two-player endings."""
    ending, owners = bool(is_ending(views)[0]), choices.owners
    logits, lines, line_of = _find_lines(policy, views, choices)
    proved = _Proved(np.full(len(owners), UNSOLVED), np.full(len(views), UNSOLVED))
    if ending:
        proved = _prove(views, choices, logits, count * NODES_PER_COUNT, only_best)
    is_won = np.bincount(owners, proved.values == 1) > 0
    raced = _race(policy, views, lines, 1 if ending else count, only_best, ~(is_won & only_best))
    chances, noise, leads = (by_line[line_of] for by_line in raced)
    # Of moves that are proved to draw or to lose, the look-ahead picks the one that may do better.
    scores = np.where(proved.values == 1, 2, chances + leads) + 1e-7 * logits
    is_proved = proved.values != UNSOLVED
    scores += is_proved * np.where(proved.values == proved.best[owners], 3, -3)
    chances[is_proved], noise[is_proved] = proved.values[is_proved], 0
    best = choices.best(scores)
    sharper, noise = _sharpen(chances, noise, views["players"][owners])
    chances = np.where(is_proved | ~np.isnan(lines.results[line_of]), chances, sharper)
    chances = np.minimum(chances, chances[best][owners])
    scores = chances + 1e-7 * logits
    scores[best] += 1
    return Appraisal(chances, noise, scores)


def _find_lines(policy: PolicyAgent, views: Array, choices: Choices) -> tuple[Array, _Lines, Array]:
    """The moves' logits, the lines, and the line that each move begins."""
    owners = choices.owners
    logits, anchors = policy.judge(views, choices)
    logits = logits.astype(np.float64)
    anchors = np.where(candidates("cross", views).counts > 1, anchors, np.nan)
    ends = deal_hidden(views, range(1))[owners, 0]
    finish_turns(policy, ends, choices.moves)
    marks = owners.astype(np.uint64)
    mark_tables(ends, marks)
    # A line goes by the move that the policy likes best of those that begin it.
    liked = np.argsort(-logits, kind="stable")
    _, firsts, copies = np.unique(marks[liked], return_index=True, return_inverse=True)
    heads = np.sort(liked[firsts])
    line_of = np.empty_like(liked)
    line_of[liked] = np.searchsorted(heads, liked[firsts][copies])
    below = logits[choices.best(logits)][owners] - logits
    discounts = _DISLIKE * np.minimum(below, _MOST_DISLIKED)
    discounts += _ENDING_OPTIMISM * is_ending(views)[owners]
    lines = _Lines(
        Choices(choices.moves[heads], np.searchsorted(heads, choices.starts)),
        ends[heads],
        _results(ends[heads]),
        discounts[heads],
        anchors[owners[heads]],
    )
    return logits, lines, line_of


def _results(ends: Array) -> Array:
    states, seats, results = ends.copy(), ends["turn"], np.full(len(ends), np.nan)
    live = np.flatnonzero(ends["ending"] == 0)
    play(states, live, np.full(len(live), END))
    over = (ends["ending"] != 0) | (states["ending"] == BLOCKED)  # which needs no hidden card
    results[over] = shares(states[over], seats[over])
    return results


def _race(
    policy: PolicyAgent, views: Array, lines: _Lines, count: int, only_best: bool, is_open: Array
) -> tuple[Array, Array, Array]:
    """Each line's chance and noise, and whether it is the best of its view, if that `is_open`."""
    choices, is_sure = lines.choices, ~np.isnan(lines.results)
    owners, error = choices.owners, _ENDING_ERROR if is_ending(views)[0] else _ERROR
    values = np.zeros((len(owners), count), np.float32)
    is_in, done = np.ones(len(owners), np.bool_), 0
    for stop in sorted({-(-count // stage) for stage in _STAGES}):
        wanted = is_in & (np.bincount(owners, is_in)[owners] > 1) if only_best else True
        tried = np.flatnonzero(wanted & is_open[owners] & ~is_sure)
        step = max(1, _AT_ONCE // max(1, len(tried)))
        for first in range(done, stop, step):
            samples = range(first, min(first + step, stop))
            values[tried, first : samples.stop] = _sample(policy, views, lines, tried, samples)
        seen, done = values[:, :stop], stop
        chances = _weigh(seen.mean(axis=1, dtype=np.float64), lines)
        chances[is_sure] = lines.results[is_sure]
        leaders = choices.best(np.where(is_in, chances + (lines.results == 1), -1))[owners]
        spread = np.sqrt(chances * (1 - chances))
        spread = np.maximum(np.maximum(spread, spread[leaders]), 0.02)
        luck = (seen - seen[leaders]).std(axis=1) / np.sqrt(max(1, stop - 1))
        # Few deals can all miss a rare turn of events, so they count for less than their spread.
        is_in &= chances + 1.5 * luck + 0.2 * spread / stop >= chances[leaders]
    chances[~is_sure] = np.clip(chances[~is_sure], LEAST_DOUBT, 1 - LEAST_DOUBT)
    noise = np.hypot(luck, error * spread) * ~(is_sure & is_sure[leaders])
    return chances, noise, leaders == np.arange(len(owners))


def _sample(
    policy: PolicyAgent, views: Array, lines: _Lines, tried: Array, samples: range
) -> Array:
    """What the `tried` lines come to in each of these deals."""
    needed, places = np.unique(lines.choices.owners[tried], return_inverse=True)
    states, ends = deal_hidden(views[needed], samples)[places], lines.ends[tried]
    for name in ("piles", "idle", "has_played"):
        states[name] = ends[name][:, None]
    each, seats = np.arange(len(tried)), ends["turn"]
    states["hands"][each, :, seats] = ends["hands"][each, seats][:, None]
    patience = _ENDING_PATIENCE if is_ending(views)[0] else 0.0
    return look_ahead(policy, states.ravel(), patience).reshape(states.shape)


def _weigh(means: Array, lines: _Lines) -> Array:
    """The look-ahead's means, drawn towards the network's opinion. Certainties stay as they are."""
    anchors = np.clip(np.where(np.isnan(lines.anchors), means, lines.anchors), 1e-4, 1 - 1e-4)
    means = np.clip(means, 0, 1)
    wins = means**_TRUST * anchors ** (1 - _TRUST) * np.exp(-lines.discounts)
    chances: Array = wins / (wins + (1 - means) ** _TRUST * (1 - anchors) ** (1 - _TRUST))
    return chances


def _sharpen(chances: Array, noise: Array, players: Array) -> tuple[Array, Array]:
    """Move estimates away from an even share, which keeps their order."""
    rivals, power = players - 1.0, _SHARPNESS[players - 2]
    wins, losses = (rivals * chances) ** power, rivals * (1 - chances) ** power
    return np.clip(wins / (wins + losses), LEAST_DOUBT, 1 - LEAST_DOUBT), power * noise


class _Proved(NamedTuple):
    """Shares under best play, or `UNSOLVED`: for each move, and for each view."""

    values: Array
    best: Array


def _prove(views: Array, choices: Choices, logits: Array, nodes: int, only_best: bool) -> _Proved:
    """Solve the endings and then, where that works, their moves from the best liked down."""
    states, owners = deal_hidden(views, range(1))[:, 0], choices.owners
    best = solve(states, nodes)
    values = np.where(best[owners] == 0, 0, UNSOLVED)
    ranked, is_open = np.lexsort((-logits, owners)), best > 0
    for rank in range(choices.counts.max()):
        asked = np.flatnonzero(is_open & (rank < choices.counts))
        if not len(asked):
            break
        moves = ranked[choices.starts[asked] + rank]
        values[moves] = _solve_moves(states[asked], choices.moves[moves], nodes)
        is_open[asked] = (values[moves] != 1) | (not only_best)
    return _Proved(values, best)


def _solve_moves(states: Array, moves: Array, nodes: int) -> Array:
    seats, values = states["turn"].copy(), np.empty(len(states))
    over = play(states, np.arange(len(states)), moves)["ending"] != 0
    values[over], values[~over] = shares(states[over], seats[over]), solve(states[~over], nodes)
    return np.where(over | (states["turn"] == seats) | (values == UNSOLVED), values, 1 - values)
