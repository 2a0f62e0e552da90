"""The agent that searches: a trained network, with look-ahead on top, and its budget."""

import time
from numbers import Real
from typing import Any

import numpy as np

from kc_agents.policy.agent import PolicyAgent, check_sizes
from kc_agents.policy.choices import Choices, choose
from kc_agents.search.appraisal import Appraisal
from kc_agents.search.cross import search as cross_search
from kc_agents.search.cross.way_out import first_steps
from kc_agents.search.solitaire import search as solitaire_search
from kc_env.core.agent import BatchAgent
from kc_env.core.arrays import valid_batch
from kc_env.core.errors import AgentError, OptionError, brief
from kc_env.core.options import whole_number
from kc_env.cross.rules import END
from kc_env.kernels.jit import Array

MAX_COUNT = 1_000_000
MAX_SECONDS = 600

_DEFAULT_COUNTS = {"cross": cross_search.DEFAULT_COUNT, "solitaire": solitaire_search.DEFAULT_COUNT}
_MOST_GROWTH = 8  # by which a timed search trusts a short run to foretell a long one
_LEAST_GROWTH = 1.5  # for another run to be worth its time
_PLANNED = 0.7  # of the time left, the part that the next run plans to use


class SearchAgent(BatchAgent):
    """Searches from the seat's view alone, for `seconds` a move or to a fixed `count`.

    With a count, which is the default, its move depends on nothing but the view. The count is of
    imagined deals in the cross game, and of positions in the solitaire.
    """

    plays_small_games = False

    def __init__(
        self, policy: PolicyAgent, *, seconds: float | None = None, count: int | None = None
    ) -> None:
        if seconds is not None and count is not None:
            raise OptionError("give the expert seconds or a count, not both")
        self.policy, self.game, self.name = policy, policy.game, "expert"
        self.seconds = None if seconds is None else _valid_seconds(seconds)
        self.count = _DEFAULT_COUNTS[self.game]
        if self.seconds is not None:
            self.name += f":seconds={self.seconds:g}"
        elif count is not None:
            self.count = whole_number("count", count, 1, MAX_COUNT)
            self.name += f":count={self.count}"

    @property
    def plays_for_match(self) -> bool:
        """Whether its network has learned matches. If not, it plays each game as a single one."""
        return self.policy.plays_for_match

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        views, seeds = valid_batch(self.game, views, seeds)
        check_sizes(self, views)
        moves = choose(self.game, views, self._pick)
        if self.game != "cross":
            return moves
        shortest = first_steps(views)  # the one candidate of a hand that can go out may take longer
        return np.where(shortest == END, moves, shortest)

    def _pick(self, views: Array, choices: Choices) -> Array:
        if self.game == "cross" and self.seconds is None:
            found = cross_search.appraise(self.policy, views, choices, self.count, only_best=True)
        else:
            found = self.appraise(views, choices)
        return choices.best(found.scores)

    def appraise(self, views: Array, choices: Choices) -> Appraisal:
        """What the search makes of `choices`, which may be any legal moves."""
        check_sizes(self, views)
        if self.seconds is None:
            return self._run(views, choices, self.count)
        each = [
            self._run_timed(views[i : i + 1], choices.select(np.arange(len(views)) == i))
            for i in range(len(views))
        ]
        return Appraisal(*map(np.concatenate, zip(*each, strict=True)))

    def _run(self, views: Array, choices: Choices, count: int) -> Appraisal:
        if self.game == "cross":
            return cross_search.appraise(self.policy, views, choices, count)
        return solitaire_search.appraise(self.policy, views, choices, count)

    def _run_timed(self, views: Array, choices: Choices) -> Appraisal:
        """Search again and again, each time further, while the time left allows."""
        assert self.seconds is not None
        found, count = self._run(views, choices, 1), 2  # off the clock: it may load the kernels
        deadline = time.perf_counter() + self.seconds
        while found.noise.any():
            start = time.perf_counter()
            found = self._run(views, choices, count)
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
