"""Where a sweep's trials run, and what each of them takes there."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self, TypeAlias

from kc_env.core.agent import BatchAgent
from kc_env.core.errors import OptionError, brief
from kc_env.core.options import whole_number
from kc_eval.cluster import MAX_CPUS, NOT_INSTALLED, ClusterError, connect
from kc_eval.packing import PackedAgents
from kc_training.sweeps.trial import Job, TrialFolder

Runner: TypeAlias = Callable[
    [Mapping[str, Job], Mapping[str, TrialFolder], Callable[[str], None]], Mapping[str, str]
]
"""Runs jobs into their folders, tells of each that ends, and gives the cause of each failure."""

_NO_CLIENT = (
    "a sweep cannot use ray://, which would write its folder on the cluster's head: "
    "start it on one of the cluster's machines, with the address auto"
)


@dataclass(frozen=True)
class Demand:
    address: str
    cpus: int | None
    """For a Ray that the sweep starts itself."""
    threads: int
    gpus: float

    @classmethod
    def of(cls, address: str, workers: int | None, threads: int, gpus: float) -> Self:
        if str(address).startswith("ray://"):
            raise ClusterError(_NO_CLIENT)
        if type(gpus) not in (int, float) or not 0 <= gpus <= 1:
            raise OptionError(f"gpus must be a part of one GPU, from 0 to 1, not {brief(gpus)}")
        threads = whole_number("threads", threads, 1, 1024)
        if workers is not None:
            workers = whole_number("workers", workers, 1, MAX_CPUS // threads)
        return cls(address, workers and workers * threads, threads, gpus)


@contextmanager
def on_ray(demand: Demand, agents: Mapping[str, BatchAgent]) -> Iterator[Runner]:
    packed = PackedAgents.of(list(agents.values()))
    try:
        import ray

        from kc_training.sweeps.tuning import Rounds
    except ImportError:  # of Ray, or of what Tune needs beyond it
        raise ClusterError(NOT_INSTALLED) from None
    if ray.util.client.ray.is_connected():
        raise ClusterError(_NO_CLIENT)
    with connect(demand.address, cpus=demand.cpus):
        needs = {"CPU": demand.threads, "GPU": demand.gpus}
        for resource, amount in needs.items():
            has = ray.cluster_resources().get(resource, 0)
            if demand.address == "local" and amount > has:  # any other cluster may yet grow
                raise ClusterError(f"each trial needs {amount:g} {resource}, and Ray has {has:g}")
        yield Rounds(list(agents), packed, needs).run
