"""Every version of both games' features, under the names that weights files give them."""

from dataclasses import dataclass
from types import ModuleType

from kc_agents.policy.features.cross import candidates as cross_candidates
from kc_agents.policy.features.cross import v1 as cross_v1
from kc_agents.policy.features.cross import v2 as cross_v2
from kc_agents.policy.features.rows import Layout
from kc_agents.policy.features.solitaire import candidates as solitaire_candidates
from kc_agents.policy.features.solitaire import v1 as solitaire_v1
from kc_env.core.options import one_of

FIRST, FOR_MATCHES = "features-v1", "features-v2"
CANDIDATES = {"cross": cross_candidates, "solitaire": solitaire_candidates}


@dataclass(frozen=True)
class FeatureSet:
    """`kernels` has `VERSION`, `POSITION`, `MOVE` and `describe(view, moves, position, rows)`."""

    game: str
    kernels: ModuleType
    sees_scores: bool = False

    @property
    def name(self) -> str:
        return f"features-v{self.kernels.VERSION}"

    @property
    def position(self) -> Layout:
        layout: Layout = self.kernels.POSITION
        return layout

    @property
    def move(self) -> Layout:
        layout: Layout = self.kernels.MOVE
        return layout


_ALL = (
    FeatureSet("cross", cross_v1),
    FeatureSet("cross", cross_v2, sees_scores=True),
    FeatureSet("solitaire", solitaire_v1),
)


def versions(game: str) -> dict[str, FeatureSet]:
    """A game's feature sets by name, oldest first."""
    return {features.name: features for features in _ALL if features.game == game}


def feature_set(game: str, name: str = FIRST) -> FeatureSet:
    return versions(game)[one_of("features", name, versions(game))]
