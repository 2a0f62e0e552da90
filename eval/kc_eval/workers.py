"""Playing blocks in this process, in a pool of processes, or on a Ray cluster."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from threadpoolctl import threadpool_limits

from kc_agents.imported import pack
from kc_env.agent import BatchAgent
from kc_env.errors import AgentError, one_line
from kc_eval.blocks import Block, Tally, play

MAX_WORKERS = 1024

Runner: TypeAlias = Callable[[Iterable[Block]], Iterator[tuple[Block, Tally]]]
"""Plays blocks, taking few more than it has finished, and gives their tallies in order."""
Parcel: TypeAlias = tuple[tuple[str, bytes], ...]
"""The name and the pickle of each agent."""

_agents: dict[Parcel, list[BatchAgent]] = {}  # in a worker, those of its latest parcel


@contextmanager
def runner(agents: Sequence[BatchAgent], workers: int, ray: str | None) -> Iterator[Runner]:
    if workers == 1:
        # As in a worker: the number of threads could change a network's last bits.
        with threadpool_limits(1, user_api="blas"):
            yield lambda blocks: ((block, play(block, agents)) for block in blocks)
        return
    context = multiprocessing.get_context("spawn")  # a fork would inherit torch's locked threads
    pool = ProcessPoolExecutor(workers, context, _start_worker, (wrap(agents),))
    try:
        yield lambda blocks: in_order(blocks, lambda b: pool.submit(_play_here, b), 4 * workers)
    except BrokenProcessPool:
        raise AgentError(
            f"a worker died while playing {' and '.join(agent.name for agent in agents)}; "
            "a script that uses workers needs an `if __name__ == '__main__':` guard"
        ) from None
    finally:
        for process in list(pool._processes.values()):  # shutdown() would let their blocks finish
            process.terminate()
        pool.shutdown(cancel_futures=True)


def in_order(
    blocks: Iterable[Block], submit: Callable[[Block], Future[Tally]], ahead: int
) -> Iterator[tuple[Block, Tally]]:
    waiting: deque[tuple[Block, Future[Tally]]] = deque()
    for block in blocks:
        waiting.append((block, submit(block)))
        if len(waiting) >= ahead:
            first, future = waiting.popleft()
            yield first, future.result()
    for block, future in waiting:
        yield block, future.result()


def wrap(agents: Sequence[BatchAgent]) -> Parcel:
    parcel = []
    for agent in agents:
        try:
            parcel.append((agent.name, pack(agent, Path.cwd())))
        except Exception as error:
            raise AgentError(
                f"agent {agent.name} cannot be sent to a worker: {one_line(error)}"
            ) from error
    return tuple(parcel)


def play_parcel(block: Block, parcel: Parcel) -> Tally:
    """Play a block in a worker, which unpacks its agents only once."""
    if parcel not in _agents:
        _agents.clear()
        _agents[parcel] = [_unpack(name, packed) for name, packed in parcel]
        threadpool_limits(1)
    return play(block, _agents[parcel])


def _unpack(name: str, packed: bytes) -> BatchAgent:
    try:
        agent: BatchAgent = pickle.loads(packed)
    except Exception as error:
        raise AgentError(f"agent {name} cannot be rebuilt in a worker: {one_line(error)}") from None
    return agent


_parcel: Parcel = ()


def _start_worker(parcel: Parcel) -> None:
    global _parcel
    _parcel = parcel
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    sys.stdout = sys.stderr  # an agent's prints must not mix with the parent's JSON
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if (parent := multiprocessing.parent_process()) is not None:
        parent.join()
        os._exit(1)


def _play_here(block: Block) -> Tally:
    return play_parcel(block, _parcel)
