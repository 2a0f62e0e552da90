"""Agents packed for a worker, which need not share a disk with this process."""

import pickle
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Self

from threadpoolctl import threadpool_limits

from kc_agents.loading.modules import pack
from kc_env.core.agent import BatchAgent
from kc_env.core.errors import AgentError, one_line
from kc_eval.blocks import Block, Sums, play
from kc_eval.cluster import ClusterError
from kc_eval.results import RELEASE


@dataclass(frozen=True)
class PackedAgents:
    key: uuid.UUID
    release: str
    agents: tuple[tuple[str, bytes], ...] = field(compare=False)
    """The name and the pickle of each."""

    @classmethod
    def of(cls, agents: Sequence[BatchAgent]) -> Self:
        pickles = []
        for agent in agents:
            try:
                pickles.append((agent.name, pack(agent, Path.cwd())))
            except Exception as error:
                raise AgentError(
                    f"agent {agent.name} cannot be sent to a worker: {one_line(error)}"
                ) from error
        return cls(uuid.uuid4(), RELEASE, tuple(pickles))


def play_packed(block: Block, packed: PackedAgents) -> Sums:
    return play(block, unpack(packed))


@lru_cache(maxsize=1)
def unpack(packed: PackedAgents) -> list[BatchAgent]:
    if packed.release != RELEASE:
        raise ClusterError(f"a worker has kings-corner-rl {RELEASE}, not {packed.release}")
    agents = []
    for name, pickled in packed.agents:
        try:
            agents.append(pickle.loads(pickled))
        except Exception as error:
            raise AgentError(
                f"agent {name} cannot be rebuilt in a worker: {one_line(error)}"
            ) from None
    threadpool_limits(1)  # the other cores are other workers'
    return agents
