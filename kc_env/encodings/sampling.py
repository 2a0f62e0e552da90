"""Uniformly random legal actions, from one mask or from a batch of them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kc_env.core.arrays import as_array
from kc_env.core.bits import lowest, size
from kc_env.core.errors import OptionError, brief
from kc_env.core.options import whole_number
from kc_env.kernels.compiling import for_types_of
from kc_env.kernels.jit import Array, inline_kernel, kernel, kernel_maker
from kc_env.kernels.simd import WORD, packer
from kc_env.kernels.streams import STRIDE, below, mix
from kc_env.kernels.threads import MAX_THREADS, in_parts

_pack = packer(WORD)
_FEW = 4
_INT8 = np.dtype(np.int8)


@inline_kernel
def _draw(mask: Array, width: int, number: np.uint64) -> int:
    count = 0
    for start in range(0, width, WORD):
        count += size(_word(mask, start, width))
    left = below(number, count)
    chosen = first = rank = 0
    for start in range(0, width, WORD):  # to the end, since a break would be mispredicted
        word = _word(mask, start, width)
        if left >= 0:
            chosen, first, rank = word, start, left
        left -= size(word)
    return first + _member(chosen, rank) if count else 0


@kernel_maker
def _single_sampler(width: int) -> Callable[[Array, float], int]:
    """Compiled for each width of mask, which unrolls the loops over its words."""

    @kernel
    def sample(mask: Array, chance: float) -> int:
        return _draw(mask, width, mix(np.uint64(chance * 2.0**53)))

    return for_types_of(sample, np.empty(0, _INT8), 0.0)


@kernel_maker
def _sampler(width: int) -> Callable[..., None]:

    @kernel
    def sample(masks: Array, actions: Array, chance: float, first_row: int) -> None:
        stream = mix(np.uint64(chance * 2.0**53)) + np.uint64(first_row) * STRIDE
        for row in range(len(masks)):
            actions[row] = _draw(masks[row], width, mix(stream + np.uint64(row) * STRIDE))

    return sample


@kernel
def _word(mask: Array, start: int, width: int) -> int:
    """The set of legal actions among the 64 from `start`, in a mask of 64 or more."""
    back = max(0, start + WORD - width)
    return np.int64(np.uint64(_pack(mask, start - back, 0)) >> np.uint64(back))  # type: ignore[return-value]


@kernel
def _member(bits: int, rank: int) -> int:
    """The member of a set that has `rank` smaller ones."""
    for skipped in range(_FEW):  # few are ever skipped, and a fixed count needs no branch
        bits &= bits - (skipped < rank)
    for _ in range(_FEW, rank):
        bits &= bits - 1
    return lowest(bits)


def sample_actions(masks: Any, rng: np.random.Generator, *, threads: int = 1) -> Any:
    """A random legal action for one mask, or an array of them for a batch of masks.

    A finished game's empty mask gives 0. The result depends on `rng`, and not on `threads`.
    """
    if not isinstance(rng, np.random.Generator):
        raise OptionError(f"rng must be a numpy.random.default_rng(), not {brief(rng)}")
    rows = masks
    is_bytes = type(rows) is np.ndarray and rows.dtype is _INT8
    if is_bytes and rows.strides == (1,) and len(rows) >= WORD:  # one mask, as an env gives it
        return _single_sampler(len(rows))(rows, rng.random())
    if not (is_bytes and rows.ndim == 2 and rows.flags.c_contiguous and rows.shape[1] >= WORD):
        rows = _as_bytes(masks)
    if rows.ndim == 1:
        return _single_sampler(len(rows))(rows, rng.random())
    sample, actions = _sampler(rows.shape[1]), np.empty(len(rows), np.int64)
    if threads == 1:
        sample(rows, actions, rng.random(), 0)
    else:
        threads, chance = whole_number("threads", threads, 1, MAX_THREADS), rng.random()
        in_parts(lambda at: sample(rows[at], actions[at], chance, at.start), len(rows), threads)
    return actions


def _as_bytes(masks: Any) -> Array:
    """Masks of any type as contiguous bytes, padded to the 64 columns that the kernels need."""
    given = as_array(masks)
    if given.ndim not in (1, 2) or given.dtype.kind not in "biuf":
        raise OptionError(f"masks must be numbers in one or two dimensions, not {brief(masks)}")
    rows = np.zeros((*given.shape[:-1], max(WORD, given.shape[-1])), np.int8)
    rows[..., : given.shape[-1]] = given != 0
    return rows
