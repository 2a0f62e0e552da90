"""Playing blocks in this process's threads, in a pool of processes, or on a Ray cluster."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache, partial
from multiprocessing.connection import Connection, wait
from typing import TypeAlias

from threadpoolctl import ThreadpoolController

from kc_env.batch.players import Bot
from kc_env.core.agent import BatchAgent
from kc_env.core.errors import AgentError, KingsCornerError, one_line
from kc_env.core.options import whole_number
from kc_eval.blocks import Block, Sums, play
from kc_eval.cluster import ClusterError, connect
from kc_eval.episodes import is_quick
from kc_eval.packing import PackedAgents, play_packed

MAX_WORKERS = 256
_MOST_THREADS = 4  # more would wait for the part of a network's work that Python does
_MOST_ON_WINDOWS = 61
_AHEAD = 4  # blocks handed out for each worker, so that none waits and memory stays flat
_RETRIES = 8  # if a worker or a node dies; an agent that kills them all must not retry for ever

Runner: TypeAlias = Callable[[Iterable[Block]], Iterator[tuple[Block, Sums]]]
"""Plays blocks, and gives their sums in the same order."""

_packed: PackedAgents  # in a pool's worker


def runner(
    agents: Sequence[BatchAgent], workers: int | None, ray: str | None
) -> AbstractContextManager[Runner]:
    if ray is not None:
        return _on_ray(agents, ray, workers)
    if workers is None:
        return _here(agents, _threads_for(agents))
    if whole_number("workers", workers, 1, MAX_WORKERS) == 1:
        return _here(agents, 1)
    return _in_pool(agents, workers)


def _threads_for(agents: Sequence[BatchAgent]) -> int:
    """Our networks get as many as NumPy may use. Bots gain nothing, and others may not be safe."""
    if not all(map(is_quick, agents)) or all(isinstance(agent, Bot) for agent in agents):
        return 1
    blas = _thread_pools(len(sys.modules)).select(user_api="blas").info()
    return int(min([_MOST_THREADS, os.cpu_count() or 1, *(pool["num_threads"] for pool in blas)]))


@contextmanager
def _here(agents: Sequence[BatchAgent], threads: int) -> Iterator[Runner]:
    # A block has one thread, as in a worker: their number could change a network's last bits.
    with _thread_pools(len(sys.modules)).limit(limits=1):
        if threads == 1:
            yield lambda blocks: ((block, play(block, agents)) for block in blocks)
            return
        pool = ThreadPoolExecutor(threads, "kc_eval")
        try:
            yield _in_order(lambda block: pool.submit(play, block, agents).result, lambda: threads)
        finally:
            pool.shutdown(cancel_futures=True)


@lru_cache(maxsize=1)
def _thread_pools(modules: int) -> ThreadpoolController:
    """Finding the pools takes as long as a thousand games, so it is redone only after imports."""
    return ThreadpoolController()


@contextmanager
def _in_pool(agents: Sequence[BatchAgent], workers: int) -> Iterator[Runner]:
    context = multiprocessing.get_context("spawn")  # a fork would inherit torch's locked threads
    workers = min(workers, _MOST_ON_WINDOWS) if sys.platform == "win32" else workers
    lifeline, own_end = context.Pipe(duplex=False)  # workers exit when this process closes its end
    pool = ProcessPoolExecutor(workers, context, _start_worker, (PackedAgents.of(agents), lifeline))
    try:
        yield _in_order(lambda block: pool.submit(_play, block).result, lambda: workers)
    except BrokenProcessPool:
        raise AgentError(
            f"a worker died while playing {_names(agents)}: either an agent crashed it, "
            "or the script that started it lacks an `if __name__ == '__main__':` guard"
        ) from None
    except BaseException:
        own_end.close()  # or shutdown() would wait for their blocks
        raise
    finally:
        pool.shutdown()


@contextmanager
def _on_ray(agents: Sequence[BatchAgent], address: str, workers: int | None) -> Iterator[Runner]:
    packed = PackedAgents.of(agents)
    with connect(address, cpus=workers):
        import ray

        task, shared = ray.remote(max_retries=_RETRIES)(play_packed), ray.put(packed)
        try:
            yield _in_order(
                start=lambda block: partial(ray.get, task.remote(block, shared)),
                workers=lambda: int(ray.cluster_resources().get("CPU", 0)) + 1,
            )
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", error)
            if isinstance(cause, KingsCornerError):
                raise cause from None
            raise ClusterError(f"Ray could not play {_names(agents)}: {one_line(cause)}") from error


def _in_order(start: Callable[[Block], Callable[[], Sums]], workers: Callable[[], int]) -> Runner:
    """`start` submits a block, and returns a function that waits for its sums."""

    def run(blocks: Iterable[Block]) -> Iterator[tuple[Block, Sums]]:
        waiting: deque[tuple[Block, Callable[[], Sums]]] = deque()
        for block in blocks:
            waiting.append((block, start(block)))
            if len(waiting) >= _AHEAD * workers():
                first, finish = waiting.popleft()
                yield first, finish()
        for block, finish in waiting:
            yield block, finish()

    return run


def _names(agents: Sequence[BatchAgent]) -> str:
    return " and ".join(agent.name for agent in agents)


def _start_worker(packed: PackedAgents, lifeline: Connection) -> None:
    global _packed
    _packed = packed
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    sys.stdout = sys.stderr  # an agent's prints must not mix with the parent's JSON
    threading.Thread(target=_exit_when_closed, args=[lifeline], daemon=True).start()


def _exit_when_closed(lifeline: Connection) -> None:
    wait([lifeline])
    os._exit(1)


def _play(block: Block) -> Sums:
    return play_packed(block, _packed)
