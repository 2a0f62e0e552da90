"""The features of the shipped networks, for a user's own learner."""

from functools import cache

from kc_agents.loading.names import load
from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.features.versions import feature_set
from kc_agents.policy.inputs import Features, Views, as_batch
from kc_env.catalog import SOLITAIRE


def features(views: Views, version: str | None = None) -> Features:
    """What a network reads in these views, each of which must have a move to make.

    `version` is a name such as "features-v1", whose numbers never change. By default it is the one
    that `ppo` reads, which a later release may raise.
    """
    is_solitaire = getattr(as_batch(views), "dtype", None) == SOLITAIRE.kernels.VIEW
    game = "solitaire" if is_solitaire else "cross"
    return Features._of(
        feature_set(game, _read_by_ppo(game) if version is None else version), views
    )


@cache
def _read_by_ppo(game: str) -> str:
    agent = load("ppo", game)
    assert isinstance(agent, PolicyAgent)
    return agent.network.encoding
