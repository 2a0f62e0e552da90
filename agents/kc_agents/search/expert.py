"""The strongest player: the trained network, with a search on top."""

from typing import Self

from kc_agents.loading.names import AgentLike, load
from kc_agents.policy.agent import PolicyAgent
from kc_agents.search.agent import SearchAgent, read_budget
from kc_env.catalog import spec
from kc_env.core.errors import AgentError


class Expert(SearchAgent):
    """The search over a trained `policy`: a name, a run folder or a weights file.

    It searches for `seconds` a move, or to a `count`, with which its move depends on the view alone.
    """

    def __init__(
        self,
        game: str = "cross",
        *,
        seconds: float | None = None,
        count: int | None = None,
        policy: AgentLike = "ppo",
    ) -> None:
        guide = load(policy, spec(game).name)
        if not isinstance(guide, PolicyAgent):
            raise AgentError(f"the expert needs weights from kc train, and {guide.name} has none")
        super().__init__(guide, seconds=seconds, count=count)

    @classmethod
    def from_name(cls, name: str, game: str = "cross") -> Self:
        return cls(game, **read_budget(name))
