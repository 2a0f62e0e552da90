"""Running a sweep's trials on Ray. Files travel with the tasks, so nodes need no shared disk."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeAlias

from kc_env.core.agent import BatchAgent
from kc_env.core.errors import KingsCornerError, OptionError, brief, one_line
from kc_env.core.options import whole_number
from kc_eval.cluster import MAX_CPUS, ClusterError, connect
from kc_eval.packing import PackedAgents, unpack
from kc_training.sweeps.trial import Files, Job, TrialFolder, train_to_checkpoint

Runner: TypeAlias = Callable[[Mapping[TrialFolder, Job]], Iterator[tuple[TrialFolder, str | None]]]
"""Runs jobs into their folders. It gives each folder as its job ends, with any failure's cause."""

_ATTEMPTS = 3  # if a worker or a node dies; a trial that kills them all must not loop for ever


@contextmanager
def on_ray(
    agents: dict[str, BatchAgent], address: str, workers: int | None, threads: int, gpus: float
) -> Iterator[Runner]:
    if str(address).startswith("ray://"):
        raise ClusterError("a sweep cannot use ray://: start it on a node, with the address auto")
    if type(gpus) not in (int, float) or not 0 <= gpus <= 1:
        raise OptionError(f"gpus must be a fraction of one GPU, from 0 to 1, not {brief(gpus)}")
    threads = whole_number("threads", threads, 1, 1024)
    if workers is not None:
        workers = whole_number("workers", workers, 1, MAX_CPUS // threads)
    packed = PackedAgents.of(list(agents.values()))
    with connect(address, cpus=workers and workers * threads):
        import ray

        for resource, amount in {"CPU": threads, "GPU": gpus}.items():
            has = ray.cluster_resources().get(resource, 0)
            if address == "local" and amount > has:  # any other cluster may still grow
                raise ClusterError(f"each trial needs {amount:g} {resource}, and Ray has {has:g}")
        # max_calls=0 keeps a GPU's worker, which Ray would otherwise restart for every task.
        task = ray.remote(num_cpus=threads, num_gpus=gpus, max_retries=_ATTEMPTS - 1, max_calls=0)
        device = "cuda" if gpus else "cpu"
        start = partial(task(_train).remote, list(agents), ray.put(packed), threads, device)
        yield partial(_run, start, threads)


def _train(
    names: list[str], packed: PackedAgents, threads: int, device: str, job: Job, files: Files
) -> tuple[Files, bool]:
    agents = dict(zip(names, unpack(packed), strict=True))
    return train_to_checkpoint(job, files, agents, threads, device)


def _run(
    start: Callable[[Job, Files], Any], threads: int, jobs: Mapping[TrialFolder, Job]
) -> Iterator[tuple[TrialFolder, str | None]]:
    import ray

    waiting, running = deque(jobs), dict[Any, TrialFolder]()
    try:
        while waiting or running:
            # One more than fits, so that a cluster that can grow sees the demand.
            while waiting and len(running) <= ray.cluster_resources().get("CPU", 0) // threads:
                folder = waiting.popleft()
                running[start(jobs[folder], folder.read())] = folder
            (task,), _ = ray.wait(list(running))
            folder = running.pop(task)
            try:
                files, is_done = ray.get(task)
            except ray.exceptions.RayError as error:
                cause = getattr(error, "cause", error)
                yield folder, str(cause) if isinstance(cause, KingsCornerError) else one_line(cause)
                continue
            folder.write(files)
            if is_done:
                yield folder, None
            else:
                waiting.appendleft(folder)
    finally:
        for task in running if ray.is_initialized() else ():
            ray.cancel(task, force=True)
