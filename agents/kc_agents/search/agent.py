"""The agent that searches: a trained network, with look-ahead on top, and its budget."""

import time
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from kc_agents.policy.choices import Choices, candidates
from kc_agents.policy.guide import Guide
from kc_agents.policy.sizes import check_sizes
from kc_agents.search.appraisal import Appraisal, Pasts
from kc_agents.search.cross import search as cross_search
from kc_agents.search.cross.way_out import first_steps
from kc_agents.search.solitaire import search as solitaire_search
from kc_env.core.agent import BatchAgent
from kc_env.core.arrays import valid_batch
from kc_env.core.errors import AgentError, OptionError, brief
from kc_env.core.histories import Histories
from kc_env.core.options import whole_number
from kc_env.core.rules import Rules
from kc_env.cross.rules import END
from kc_env.kernels.jit import Array

MAX_COUNT = 1_000_000
MAX_SECONDS = 600

SEARCHES = {"cross": cross_search, "solitaire": solitaire_search}
_MOST_GROWTH = 8  # of the count from one run of a timed search to the next
_LEAST_GROWTH = 1.5  # for another run to be worth its time
_PLANNED = 0.7  # of the time left, the part that the next run plans to use


class SearchAgent(BatchAgent):
    """Searches from the seat's view alone, for `seconds` a move or to a fixed `count`.

    With a count, which is the default, its move depends only on the view. The count is of
    imagined deals in the cross game, and of positions in the solitaire.
    """

    plays_small_games = False

    def __init__(
        self, policy: Guide, *, seconds: float | None = None, count: int | None = None
    ) -> None:
        if seconds is not None and count is not None:
            raise OptionError("give the expert seconds or a count, not both")
        self.policy, self.game, self.name = policy, policy.game, "expert"
        self.seconds = None if seconds is None else _valid_seconds(seconds)
        self.count = SEARCHES[self.game].DEFAULT_COUNT
        if self.seconds is not None:
            self.name += f":seconds={self.seconds:g}"
        elif count is not None:
            self.count = whole_number("count", count, 1, MAX_COUNT)
            self.name += f":count={self.count}"

    @property
    def plays_for_match(self) -> bool:
        """Whether its network has learned matches. If not, it plays each game as a single one."""
        return self.policy.plays_for_match

    def check_rules(self, rules: Rules) -> None:
        super().check_rules(rules)
        self.policy.check_rules(rules)

    @property
    def reads_history(self) -> bool:
        return self.game == "cross"

    def choose_with_history(self, histories: Histories, seeds: Array) -> Array:
        """The best moves, given what the moves so far say of the hidden cards."""
        views, seeds = valid_batch(self.game, histories.views, seeds)
        return self._best_moves(views, [view._moves for view in histories])

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        views, seeds = valid_batch(self.game, views, seeds)
        return self._best_moves(views, [None] * len(views))

    def _best_moves(self, views: Array, pasts: Pasts) -> Array:
        check_sizes(self, views)
        choices = candidates(self.game, views)
        moves = choices.firsts
        if len(free := np.flatnonzero(choices.counts > 1)):
            choices = choices.select(choices.counts > 1)
            found = self.appraise(
                views[free], choices, [pasts[i] for i in free.tolist()], only_best=True
            )
            moves[free] = choices.moves[choices.best(found.scores)]
        if self.game != "cross":
            return moves
        shortest = first_steps(views)  # the one candidate of a hand that can go out may take longer
        return np.where(shortest == END, moves, shortest)

    def appraise(
        self, views: Array, choices: Choices, pasts: Pasts = (), only_best: bool = False
    ) -> Appraisal:
        """The search's estimates for `choices`, which may be any legal moves.

        With `only_best`, those of all but the best move may be rough.
        """
        check_sizes(self, views)
        if self.seconds is None:
            return self._run(views, choices, pasts, only_best, self.count)
        each = []
        for i in range(len(views)):
            one, own_choices = slice(i, i + 1), choices.select(np.arange(len(views)) == i)
            each.append(self._run_timed(views[one], own_choices, pasts[one]))
        return Appraisal(*map(np.concatenate, zip(*each, strict=True)))

    def _run(
        self, views: Array, choices: Choices, pasts: Pasts, only_best: bool, count: int
    ) -> Appraisal:
        search = SEARCHES[self.game]
        found: Appraisal = search.appraise(self.policy, views, choices, count, pasts, only_best)
        return found

    def _run_timed(self, views: Array, choices: Choices, pasts: Pasts) -> Appraisal:
        """Repeat the search with larger and larger counts, while there is time."""
        assert self.seconds is not None
        run = partial(self._run, views, choices, pasts, False)
        found, count = run(1), 2  # not timed, since it may load the kernels
        deadline = time.perf_counter() + self.seconds
        while found.noise.any():
            start = time.perf_counter()
            found = run(count)
            now = time.perf_counter()
            affordable = _PLANNED * (deadline - now) / (now - start)
            growth = min(affordable, _MOST_GROWTH, MAX_COUNT / count)
            if growth < _LEAST_GROWTH:
                break
            count = int(count * growth)
        return found


def read_budget(name: str) -> dict[str, Any]:
    """The keyword argument that a name such as `expert:count=64` or `expert:seconds=0.5` gives."""
    option, _, value = (part.strip() for part in name.partition(":")[2].lower().partition("="))
    try:
        return {option: {"count": int, "seconds": float}[option](value)}
    except (KeyError, ValueError):
        raise AgentError(
            f"{brief(name)} is not a budget: write expert:count=64 or expert:seconds=0.5"
        ) from None


def _valid_seconds(seconds: object) -> float:
    is_number = isinstance(seconds, Real) and not isinstance(seconds, bool)
    if not (is_number and 0 < seconds <= MAX_SECONDS):  # type: ignore[operator]
        raise OptionError(
            f"seconds must be above 0 and at most {MAX_SECONDS}, not {brief(seconds)}"
        )
    return float(seconds)  # type: ignore[arg-type]
