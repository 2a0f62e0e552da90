"""The strongest player: the trained network, with a search on top."""

import time
from numbers import Real
from typing import Any, Self

import numpy as np

from kc_agents.loading.names import AgentLike, load
from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.choices import Choices, candidates
from kc_agents.search.appraisal import Appraisal
from kc_agents.search.cross import search as cross_search
from kc_agents.search.cross.way_out import first_steps
from kc_agents.search.solitaire import search as solitaire_search
from kc_env.catalog import spec
from kc_env.core.agent import BatchAgent
from kc_env.core.errors import AgentError, OptionError, brief
from kc_env.core.options import whole_number
from kc_env.cross.rules import END
from kc_env.kernels.jit import Array

MAX_COUNT = 1_000_000
MAX_SECONDS = 600

_GROWTH = 8  # the most by which a timed search trusts a short run to foretell a long one
_SPARE = 0.7  # of the time left, the part that its next run plans to use


class Expert(BatchAgent):
    """Searches from the seat's view alone, for `seconds` a move or to a fixed `count`.

    With a count, which is the default, its move depends on nothing but the view. The count is of
    imagined deals in the cross game, and of positions in the solitaire. `policy` is the trained
    agent that guides the search: a name, a run folder or a weights file.
    """

    def __init__(
        self,
        game: str = "cross",
        *,
        seconds: float | None = None,
        count: int | None = None,
        policy: AgentLike = "ppo",
    ) -> None:
        self.game, self.name = spec(game).name, "expert"
        if seconds is not None and count is not None:
            raise OptionError("give the expert seconds or a count, not both")
        self.seconds = None if seconds is None else _valid_seconds(seconds)
        self.count: int = self._search.DEFAULT_COUNT
        if self.seconds is not None:
            self.name += f":seconds={self.seconds:g}"
        elif count is not None:
            self.count = whole_number("count", count, 1, MAX_COUNT)
            self.name += f":count={self.count}"
        guide = load(policy, game)
        if not isinstance(guide, PolicyAgent):
            raise AgentError(f"the expert needs weights from kc train, and {guide.name} has none")
        self.policy = guide

    @classmethod
    def from_name(cls, name: str, game: str = "cross") -> Self:
        """The expert called `expert:count=64` or `expert:seconds=0.5`."""
        option, _, value = (part.strip() for part in name.partition(":")[2].lower().partition("="))
        try:
            budget: dict[str, Any] = {option: {"count": int, "seconds": float}[option](value)}
        except (KeyError, ValueError):
            raise AgentError(
                f"{brief(name)} is not a budget: write expert:count=64 or expert:seconds=0.5"
            ) from None
        return cls(game, **budget)

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        choices = candidates(self.game, views)
        moves: Array = choices.moves[choices.starts[:-1]]
        if self.game == "cross":
            steps = first_steps(views)
            moves = np.where(steps == END, moves, steps)
        if (free := choices.counts > 1).any():
            views, choices = views[free], choices.select(free)
            if self.game == "cross" and self.seconds is None:
                found = cross_search.appraise(
                    self.policy, views, choices, self.count, only_best=True
                )
            else:
                found = self.appraise(views, choices)
            moves[free] = choices.moves[choices.best(found.scores)]
        return moves

    def appraise(self, views: Array, choices: Choices) -> Appraisal:
        """What the search makes of `choices`, which may be any legal moves."""
        if self.seconds is None:
            return self._run(views, choices, self.count)
        each = [
            self._run_timed(views[i : i + 1], choices.select(np.arange(len(views)) == i))
            for i in range(len(views))
        ]
        return Appraisal(*map(np.concatenate, zip(*each, strict=True)))

    @property
    def _search(self) -> Any:
        return cross_search if self.game == "cross" else solitaire_search

    def _run(self, views: Array, choices: Choices, count: int) -> Appraisal:
        found: Appraisal = self._search.appraise(self.policy, views, choices, count)
        return found

    def _run_timed(self, views: Array, choices: Choices) -> Appraisal:
        """Search again and again, each time further, while the time left allows."""
        assert self.seconds is not None
        found, count = self._run(views, choices, 1), 2  # off the clock: it may load the kernels
        deadline = time.perf_counter() + self.seconds
        while found.noise.any():
            start = time.perf_counter()
            found = self._run(views, choices, count)
            now = time.perf_counter()
            growth = min(_SPARE * (deadline - now) / (now - start), _GROWTH, MAX_COUNT / count)
            if growth < 1.5:
                break
            count = int(count * growth)
        return found


def _valid_seconds(seconds: object) -> float:
    is_number = isinstance(seconds, Real) and not isinstance(seconds, bool)
    if not (is_number and 0 < seconds <= MAX_SECONDS):  # type: ignore[operator]
        raise OptionError(
            f"seconds must be above 0 and at most {MAX_SECONDS}, not {brief(seconds)}"
        )
    return float(seconds)  # type: ignore[arg-type]
