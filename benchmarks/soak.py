"""A hundred million random steps with bounds checking compiled in, checked after every step.

    python benchmarks/soak.py [--steps N]

It takes turns over every set of house rules, both encodings and all compiled opponents. It exits 1
at the first broken invariant, or if the process has grown since its first tenth.
"""

import os

os.environ["NUMBA_BOUNDSCHECK"] = "1"  # numba reads this once, as it is imported

import argparse
import gc
import resource
import sys
import time
from itertools import cycle, product
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

import kc_env
from kc_env.batch.players import bot_names
from kc_env.core.bits import highest, lowest, size
from kc_env.core.cards import CARDS, FULL_DECK, JACK, KINGS, NO_CARD, RANKS, TEN
from kc_env.cross.rules import CORNERS, PILES
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.solitaire.rules import SLOTS, ZONE_OF

GAMES = 512
ALLOWED_KIB, ALLOWED_OBJECTS = 1024, 1000  # the allocators' own drift

FAULTS = (
    "",
    "a card is lost or doubled",
    "a pile is not a falling run of alternate colours",
    "a corner does not start with a king",
    "the ending does not fit the position",
    "the board's two forms differ",
    "a face card is off its marked slots",
    "the cards to come are miscounted",
    "the cards that left are not tens and pairs",
)


@kernel
def cross_fault(state: Struct) -> int:
    cards, count = 0, state["stock"] + 0
    for place in range(CARDS - state["stock"], CARDS):
        cards |= 1 << state["deck"][place]
    for hand in state["hands"]:
        cards, count = cards | hand, count + size(hand)
    for pile in range(PILES):
        run = state["piles"][pile]
        cards, count = cards | run, count + size(run)
        if pile < CORNERS and run and not run & KINGS:
            return 3
        while size(run) > 1:
            upper = highest(run)
            run ^= 1 << upper
            if highest(run) >> 2 != (upper >> 2) - 1 or not (highest(run) ^ upper) & 2:
                return 2
    if cards != FULL_DECK or count != CARDS:
        return 1
    went_out, blocked = state["hands"][state["turn"]] == 0, state["idle"] == state["players"]
    if state["ending"] != went_out + 2 * blocked or (blocked and state["stock"]):
        return 4
    return 4 if (state["ending"] == 0) != (state["winners"] == 0) else 0


@kernel
def solitaire_fault(state: Struct) -> int:
    stock = board = listed = 0
    for place in range(CARDS - state["stock"], CARDS):
        stock |= 1 << state["deck"][place]
    for slot in range(SLOTS):
        card = state["board"][slot]
        if not (state["free"] if card == NO_CARD else state["slots"][card >> 2]) >> slot & 1:
            return 5
        if card != NO_CARD:
            if (stock | board) >> card & 1:
                return 1
            if card >> 2 >= JACK and ZONE_OF[slot] != (card >> 2) - JACK:
                return 6
            board |= 1 << card
    gone = FULL_DECK ^ stock ^ board
    hidden = stock if state["shown"] == NO_CARD else stock ^ 1 << state["shown"]
    for rank in range(RANKS):
        listed += size(state["slots"][rank])
        if state["to_come"][rank] != size(hidden >> 4 * rank & 15):
            return 7
        if rank < TEN and size(gone >> 4 * rank & 15) != size(gone >> 4 * (8 - rank) & 15):
            return 8
    if gone >> 4 * JACK or size(gone >> 16 & 15) % 2:
        return 8
    if listed != size(board) or listed + size(state["free"]) != SLOTS:
        return 5
    won = size(board >> 4 * JACK) == 12 and (
        state["win_on_faces"] or (stock == 0 and lowest(board) >= 4 * JACK)
    )
    return 4 if state["winners"] != won else 0


@kernel
def cross_faults(states: Array, faults: Array) -> None:
    for i in range(len(states)):
        faults[i] = cross_fault(states[i])


@kernel
def solitaire_faults(states: Array, faults: Array) -> None:
    for i in range(len(states)):
        faults[i] = solitaire_fault(states[i])


class Soak:
    """One vector environment under random play."""

    def __init__(self, env_id: str, seed: int, **options: Any) -> None:
        self.name = f"{env_id} {options}"
        self.envs = gym.make_vec(env_id, GAMES, illegal="raise", **options)
        batch = vars(self.envs)["_batch"]  # the invariants are about hidden cards too
        self.stepper, self.high = batch.stepper, batch.encoding.high.view(np.uint8)
        self.masks = self.envs.reset(seed=seed * GAMES)[1]["action_mask"]
        self.rng = np.random.default_rng(seed)
        self.games = self.steps = self.restarts = 0

    def step(self) -> None:
        actions = kc_env.sample_actions(self.masks, self.rng)
        observations, rewards, ended, _, info = self.envs.step(actions)
        self.masks = info["action_mask"]
        self.steps += GAMES - self.restarts
        self.restarts = int(ended.sum())
        self.games += self.restarts
        if fault := self.fault(observations, rewards, ended):
            sys.exit(f"{self.name}, after {self.steps:,} steps: {fault}")

    def fault(self, observations: Array, rewards: Array, ended: Array) -> str:
        stepper, faults = self.stepper, np.zeros(GAMES, np.int64)
        (cross_faults if stepper.spec.name == "cross" else solitaire_faults)(stepper.states, faults)
        if faults.any():
            return FAULTS[int(faults.max())]
        if (observations.view(np.uint8).max(0) > self.high).any():
            return "an observation is outside its space"
        if (self.masks.view(np.uint8).max(1) != ~ended).any():
            return "a live game has no legal action, or a finished one has some"
        if rewards[~ended].any() or not np.isin(rewards[ended], (-1, 0, 1)).all():
            return "a reward is out of place"
        if stepper.tables["moves"].max() > stepper.spec.kernels.LONGEST_GAME:
            return "a game has gone on too long"
        return ""


def every_soak() -> list[Soak]:
    opponents, encodings = cycle(bot_names("cross")), ("compact", "cards")
    holding_back: tuple[dict[str, str], ...] = ({}, {"kings": "forced"}, {"plays": "forced"})
    cases: list[tuple[str, dict[str, Any]]] = [
        (
            "KingsCorner-v0",
            {"players": n, "draw": draw, **house, "opponent": next(opponents)},
        )
        for n, draw, house in product((2, 3, 4), ("start", "end"), holding_back)
    ]
    cases += [
        ("KingsCornerSolitaire-v0", {"win": win, "removal": removal})
        for win, removal in product(("clear", "faces"), ("all", "optional"))
    ]
    return [
        Soak(env_id, seed, encoding=encoding, **options)
        for seed, ((env_id, options), encoding) in enumerate(product(cases, encodings))
    ]


def bounds_are_checked() -> bool:
    """A mask one entry short must be caught by the kernel that writes it."""
    view, encoding = kc_env.CrossGame(seed=0).view().array, kc_env.Encoding()
    observations, masks = encoding.observe(view)
    try:
        encoding.observe_into(view, observations, masks[:, :-1])
    except IndexError:
        return True
    return False


def memory() -> int:
    """Resident KiB. Without /proc it is the peak, behind which a little growth could hide."""
    if (pages := Path("/proc/self/statm")).exists():
        return int(pages.read_text().split()[1]) * resource.getpagesize() // 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak // 1024 if sys.platform == "darwin" else peak  # macOS counts in bytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=100_000_000)
    wanted = parser.parse_args().steps
    if not bounds_are_checked():
        sys.exit("bounds checking is not compiled in")
    soaks, start, sizes = every_soak(), time.process_time(), []
    for goal in (max(1, wanted // 10), max(1, wanted)):
        while (steps := sum(soak.steps for soak in soaks)) < goal:
            for soak in soaks:
                soak.step()
        gc.collect()
        sizes.append((memory(), sys.getallocatedblocks()))
    games = sum(soak.games for soak in soaks)
    kib, objects = np.subtract(sizes[1], sizes[0]).tolist()
    print(f"{steps:,} steps of {games:,} games in {time.process_time() - start:.0f} CPU-seconds")
    print(f"no invariant broken; growth since the first tenth: {kib} KiB, {objects} Python objects")
    sys.exit(kib > ALLOWED_KIB or objects > ALLOWED_OBJECTS)


if __name__ == "__main__":
    main()
