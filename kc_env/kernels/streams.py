"""Random streams and the shuffle. A seed's deal is fixed for good: never change the arithmetic.

A stream is a 64-bit counter, and its numbers are those of SplitMix64. Deals made in training have
seeds below 2**63 and those made for evaluation have seeds above, so the two never meet.
"""

import secrets

import numpy as np

from kc_env.kernels.jit import Array, kernel

STRIDE = np.uint64(0x9E3779B97F4A7C15)
EVALUATION = np.uint64(1 << 63)


@kernel
def mix(counter: np.uint64) -> np.uint64:
    """The random number at this point of a stream."""
    z = (counter ^ (counter >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@kernel
def below(number: np.uint64, limit: int) -> int:
    """A random number, scaled to `range(limit)`."""
    return np.int64((number >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32))  # type: ignore[return-value]


@kernel
def shuffle(deck: Array, seed: np.uint64) -> np.uint64:
    """Fill `deck` with the seed's deal, top card first, and return the stream to go on with."""
    stream = mix(seed)
    for card in range(len(deck)):
        stream += STRIDE
        place = below(mix(stream), card + 1)
        deck[card] = deck[place]
        deck[place] = card
    return stream


@kernel
def _fill(seeds: Array, seed: np.uint64, first: int) -> None:
    for i in range(len(seeds)):
        seeds[i] = mix(mix(~seed) + np.uint64(first + i + 1) * STRIDE)


def spawn(seed: int, count: int, first: int = 0) -> Array:
    """Items `first` to `first + count` of the endless list of numbers that a seed stands for."""
    seeds = np.empty(count, np.uint64)
    _fill(seeds, np.uint64(seed), first)
    return seeds


def training_seeds(seed: int, count: int) -> Array:
    return spawn(seed, count) & ~EVALUATION


def evaluation_seeds(seed: int, count: int, first: int = 0) -> Array:
    return spawn(seed, count, first) | EVALUATION


def fresh_seed() -> int:
    return secrets.randbits(63)
