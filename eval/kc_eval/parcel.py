"""Agents packed for a worker, which need not share a disk with their owner."""

from __future__ import annotations

import pickle
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from threadpoolctl import threadpool_limits

from kc_agents.loading.code import pack
from kc_env.core.agent import BatchAgent
from kc_env.core.errors import AgentError, one_line
from kc_eval.blocks import Block, Tally, play
from kc_eval.cluster import ClusterError
from kc_eval.results import RELEASE


@dataclass(frozen=True)
class Parcel:
    key: uuid.UUID
    release: str
    agents: tuple[tuple[str, bytes], ...] = field(compare=False)
    """The name and the pickle of each."""

    @classmethod
    def of(cls, agents: Sequence[BatchAgent]) -> Parcel:
        packed = []
        for agent in agents:
            try:
                packed.append((agent.name, pack(agent, Path.cwd())))
            except Exception as error:
                raise AgentError(
                    f"agent {agent.name} cannot be sent to a worker: {one_line(error)}"
                ) from error
        return cls(uuid.uuid4(), RELEASE, tuple(packed))


def play_parcel(block: Block, parcel: Parcel) -> Tally:
    return play(block, unpack(parcel))


@lru_cache(maxsize=1)
def unpack(parcel: Parcel) -> list[BatchAgent]:
    if parcel.release != RELEASE:
        raise ClusterError(f"a worker has kings-corner-rl {RELEASE}, not {parcel.release}")
    agents = []
    for name, packed in parcel.agents:
        try:
            agents.append(pickle.loads(packed))
        except Exception as error:
            raise AgentError(
                f"agent {name} cannot be rebuilt in a worker: {one_line(error)}"
            ) from None
    threadpool_limits(1)  # the other cores are other workers'
    return agents
