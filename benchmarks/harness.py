"""What the benchmarks share: their flags, their clocks, and Markdown tables for the docs."""

import os
import resource
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from typing import Any

import numpy as np
import typer
from numpy.typing import NDArray

KC = [sys.executable, "-m", "kc_cli"]
ROUNDS = 7
BINS = 10

Contender = Iterator[int]
"""Each `next` plays on a little, and gives the number of steps that it made."""


def run(*commands: Callable[..., None]) -> None:
    """Run the script: a function's parameters are its flags, and several make subcommands."""
    about = (commands[0].__globals__["__doc__"] or "").partition("\n")[0]
    app = typer.Typer(help=about, add_completion=False, pretty_exceptions_enable=False)
    for command in commands:
        app.command(help=command.__doc__ or about)(command)
    app()


def table(header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    """Print each row as soon as it has been measured."""
    names = [str(name) for name in header]
    for row in chain[Iterable[object]]([names, ["---"] * len(names)], rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()


def percent(sample: NDArray[Any], sign: str = "") -> str:
    """A sample's mean in percent, with its 95% interval."""
    margin = 1.96 * sample.std(ddof=1) / np.sqrt(len(sample))
    digits = 2 if margin > 0.0005 else 3
    return f"{100 * sample.mean():{sign}.{digits}f} ± {100 * margin:.{digits}f}"


def bin_of(chances: NDArray[Any]) -> NDArray[Any]:
    bins: NDArray[Any] = np.minimum(BINS * chances, BINS - 1).astype(int)
    return bins


def calibration_table(said: NDArray[Any], results: Mapping[str, NDArray[Any]]) -> None:
    """Each array has a row per game and a column per probability bin. `said` is NaN if unused."""
    rows = []
    for index, used in enumerate(~np.isnan(said.T)):
        if used.sum() > 1:
            given = said[used, index]
            errors = (percent(result[used, index] - given, "+") for result in results.values())
            span = f"{100 * index // BINS} to {100 * (index + 1) // BINS}"
            rows.append([span, f"{used.sum():,}", f"{100 * given.mean():.1f}", *errors])
    table(["Chance given, %", "Games", "Mean given", *results], rows)


def seconds_for(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def peak_kib() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak // 1024 if sys.platform == "darwin" else peak  # macOS counts in bytes


def race(
    contenders: Mapping[Any, Contender],
    seconds: float,
    clock: Callable[[], float] = time.process_time,
    rounds: int = ROUNDS,
) -> dict[Any, float]:
    """Each one's median steps a second. They take turns, so that other load slows them alike."""
    for contender in contenders.values():
        for _ in range(40):  # compiles, and lets a batch's games drift out of step
            next(contender)
    rates: dict[Any, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            steps, start = 0, clock()
            while (spent := clock() - start) < seconds / rounds:
                steps += next(contender)
            rates[name].append(steps / spent)
    return {name: statistics.median(measured) for name, measured in rates.items()}


@contextmanager
def one_core() -> Iterator[None]:
    """Threads started meanwhile, as JAX's are, stay on that core. Only Linux offers this."""
    cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set()
    if cores:
        os.sched_setaffinity(0, {max(cores)})
    yield
    if cores:
        os.sched_setaffinity(0, cores)
