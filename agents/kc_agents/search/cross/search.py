"""Search in the cross game: look-ahead over the hidden cards, and the exact ending.

The policy finishes the turn that each move begins (`lines`). Every line is played on in the same
`count` deals of the hidden cards, up to the seat's next choice, where the network judges it
(`race`). With two players and no stock, an exact search takes precedence (`proofs`).

The network's chances are for opponents like itself. Against others, imagined games are also played
to their end, and the chances are moved by what that shows (`against`).
"""

import numpy as np

from kc_agents.policy.choices import Choices, candidates
from kc_agents.policy.guide import Guide
from kc_agents.policy.inputs import as_single_games
from kc_agents.search.appraisal import Appraisal, Pasts
from kc_agents.search.cross.against import against
from kc_agents.search.cross.calibration import search_sharpness, sharpen
from kc_agents.search.cross.ending import UNSOLVED, Solver, is_ending
from kc_agents.search.cross.lines import find_lines
from kc_agents.search.cross.opponents import EXPERTS, Opponents
from kc_agents.search.cross.proofs import Proofs, prove
from kc_agents.search.cross.race import GAMES_AT_ONCE, race
from kc_agents.search.cross.way_out import first_steps
from kc_env.cross.rules import END
from kc_env.kernels.jit import Array

DEFAULT_COUNT = 32

_LEAST_NOISE = 0.005  # of a shifted chance, which rests on a few hundred games
_TIE_BREAK = 1e-7  # the weight of the policy's logit, which orders moves of one chance
_PROVED_WORSE, _UNPROVED, _PROVED_BEST = 0, 3, 6  # gaps larger than any that a race can make


def appraise(
    policy: Guide,
    views: Array,
    choices: Choices,
    count: int,
    pasts: Pasts = (),
    only_best: bool = False,
    opponents: Opponents = EXPERTS,
    solver: Solver | None = None,
) -> Appraisal:
    """The chance to win after each of `choices`.

    With `only_best`, the same best moves are found sooner, but the other chances are rough.
    """
    views = views if policy.plays_for_match else as_single_games(views)
    clues = opponents.clues(views, pasts)
    chances, noise, scores = np.empty((3, len(choices.moves)))
    for in_group in _groups(views, count):
        moves = in_group[choices.owners]
        chances[moves], noise[moves], scores[moves] = _appraise_group(
            policy,
            views[in_group],
            clues[in_group],
            choices.select(in_group),
            count,
            only_best,
            opponents,
            solver,
        )
    return Appraisal(chances, noise, scores)


def quick_move(policy: Guide, view: Array, count: int, solver: Solver | None = None) -> int:
    """For a batch of one view, the policy's move, or its likeliest of those proved to be best."""
    if (step := int(first_steps(view)[0])) != END:
        return step
    choices = candidates("cross", view)
    view = view if policy.plays_for_match else as_single_games(view)
    logits, _ = policy.judge(view, choices)
    proofs = prove(policy, view, choices, logits, count, only_best=True, solver=solver)
    if (is_best := proofs.of_moves == proofs.of_views[0]).any():
        logits[~is_best] = -np.inf
    return int(choices.moves[logits.argmax()])


def _groups(views: Array, count: int) -> list[Array]:
    """Masks of views that are searched together: few enough to fit in memory, and of one kind."""
    blocks = np.arange(len(views)) // max(1, GAMES_AT_ONCE // count)
    labels = 4 * blocks + 2 * (views["target"] > 0) + is_ending(views)
    return [labels == label for label in np.unique(labels)]


def _appraise_group(
    policy: Guide,
    views: Array,
    clues: Array,
    choices: Choices,
    count: int,
    only_best: bool,
    opponents: Opponents,
    solver: Solver | None,
) -> Appraisal:
    owners = choices.owners
    logits = policy.judge(views, choices)[0].astype(np.float64)
    proofs = prove(policy, views, choices, logits, count, only_best, solver)
    lines, line_of = find_lines(policy, views, choices, logits)
    if only_best:  # a decisive move is best whatever a race finds, so its view needs none
        is_decided = np.bincount(owners, proofs.is_decisive) > 0
        lines.results[is_decided[lines.choices.owners]] = 1
    raced = race(policy, views, clues, lines, count, only_best, opponents)
    best = _best_moves(choices, proofs, raced.chances[line_of], raced.is_leader[line_of], logits)

    of_lines = lines.choices.owners
    players, factors = views["players"][of_lines], search_sharpness(policy, views)[of_lines]
    by_line = np.where(lines.ends_game, raced.chances, sharpen(raced.chances, players, factors))
    chances, noise = by_line[line_of], (factors * raced.noise)[line_of]
    if (opponents.agents or opponents.experts < 1) and not only_best:
        shifted = against(policy, views, clues, lines, by_line, count, opponents)[line_of]
        # The noise scales with the gap that it belongs to, so the same moves stand out from it.
        gaps, new_gaps = (each[best][owners] - each for each in (chances, shifted))
        noise *= np.divide(new_gaps, gaps, out=np.ones(len(gaps)), where=gaps * new_gaps > 0)
        noise, chances = np.where(noise > 0, np.maximum(noise, _LEAST_NOISE), 0), shifted

    # A proof gives the result against best play. Against anyone else it is only a floor.
    is_exact = (proofs.of_moves == 1) if opponents.experts < 1 else proofs.of_moves != UNSOLVED
    chances = np.where(is_exact, proofs.of_moves, np.maximum(chances, proofs.of_moves))
    noise = np.where(is_exact, 0, noise)

    # A move that dropped out early has a rough chance, which must not exceed the best move's.
    # The exception is going out, which is preferred by rule even if its chance is lower.
    ceilings = np.where(lines.goes_out[line_of], 1, chances)[best]
    chances = np.minimum(chances, ceilings[owners])
    scores = chances + _TIE_BREAK * logits
    scores[best] += 2
    return Appraisal(chances, noise, scores)


def _best_moves(
    choices: Choices, proofs: Proofs, chances: Array, is_leader: Array, logits: Array
) -> Array:
    """Each view's best move, as an index into `choices`.

    Of moves that are proved to draw or to lose, the race picks the one with the best practical
    chances.
    """
    is_proved = proofs.of_moves != UNSOLVED
    is_best = proofs.of_moves == proofs.of_views[choices.owners]
    standing = np.where(is_proved, np.where(is_best, _PROVED_BEST, _PROVED_WORSE), _UNPROVED)
    merit = np.where(proofs.is_decisive, 2, chances + is_leader)
    return choices.best(standing + merit + _TIE_BREAK * logits)
