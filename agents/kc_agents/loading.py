"""Finding an agent by its name or its path."""

import os

from kc_env.agent import BatchAgent, Bot


def load(agent: str | os.PathLike[str], game: str = "cross") -> BatchAgent:
    return Bot(str(agent), game)
