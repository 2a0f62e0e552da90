"""Where the time of a vector environment's step goes.

    python benchmarks/step_parts.py

It makes the steps of speed.py by hand, one part at a time, and times each. Every part meets each
position once, as in a real step, so the processor cannot learn which way its branches go.
"""

import time
from collections import defaultdict
from collections.abc import Callable
from statistics import median
from types import ModuleType
from typing import Any

import numpy as np

import kc_env
from harness import one_core, run, table
from kc_env.batch.episodes import decode_loop
from kc_env.batch.table import REDEAL
from kc_env.kernels.jit import Array, kernel
from kc_env.stepper import Lineup, Stepper
from speed import BATCH, CROSS, SOLITAIRE, vector

LINEUPS = {
    CROSS: Lineup(kc_env.CrossGame().rules, [None, "heuristic"]),
    SOLITAIRE: Lineup(kc_env.SolitaireGame().rules, [None]),
}
WARM_UP = 100


def writers(code: ModuleType) -> tuple[Callable[..., None], Callable[..., None]]:
    @kernel
    def observe(views: Array, observations: Array) -> None:
        for i in range(len(views)):
            code.observe(views[i], observations[i])

    @kernel
    def mask(views: Array, masks: Array) -> None:
        for i in range(len(views)):
            code.mask(views[i], masks[i])

    return observe, mask


def parts(env_id: str, steps: int) -> dict[str, float]:
    """The median nanoseconds that each part takes for one game."""
    stepper, rng = Stepper([(LINEUPS[env_id], BATCH)]), np.random.default_rng(0)
    stepper.deal_live(stepper.everywhere, stepper.everywhere)
    encoding, views, moves = kc_env.Encoding(stepper.spec.name), stepper.views, np.zeros(BATCH, int)
    decode, (observe, mask) = decode_loop(encoding._code), writers(encoding._code)
    observations, masks = encoding.observe(views)
    whole, one_game = vector(env_id), vector(env_id, 1)
    # A step reads and writes each game's records, and writes an observation and a mask anew.
    records = [np.zeros(each.nbytes, np.uint8) for each in (stepper.states, stepper.tables, views)]
    seconds: dict[str, list[float]] = defaultdict(list)

    def timed(part: str, work: Callable[..., Any], *arguments: Any) -> Any:
        start = time.perf_counter()
        result = work(*arguments)
        seconds[part].append(time.perf_counter() - start)
        return result

    def move_memory() -> None:
        for bytes_ in records:
            bytes_ += 1
        np.ones_like(observations), np.ones_like(masks).max()

    for _ in range(WARM_UP + steps):
        actions = timed("Drawing an action", kc_env.sample_actions, masks, rng)
        timed("Decoding it", decode, 0, BATCH, views, stepper.over, moves, actions, REDEAL)
        timed("The rules, with replies and deals", stepper._play, stepper.everywhere, moves)
        timed("The observation", observe, views, observations)
        timed("The mask", mask, views, masks)
    for part, work in {
        "Python, and new arrays": one_game.__next__,
        "**The whole step, measured by itself**": whole.__next__,
        "Its memory traffic alone": move_memory,
    }.items():
        for _ in range(WARM_UP + steps):
            timed(part, work)
    return {part: 1e9 * median(each[WARM_UP:]) / BATCH for part, each in seconds.items()}


def main(steps: int = 3000) -> None:
    """Nanoseconds for one game, in a batch of 1,024."""
    with one_core():
        cross, solitaire = (parts(env_id, steps) for env_id in LINEUPS)
    rows = ([part, f"{cross[part]:.0f}", f"{solitaire[part]:.0f}"] for part in cross)
    table(["Part", "Cross game, ns", "Solitaire, ns"], rows)


if __name__ == "__main__":
    run(main)
