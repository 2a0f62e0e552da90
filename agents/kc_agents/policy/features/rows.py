"""Kernels that fill a row of features. Each returns the place at which to go on."""

from kc_env.kernels.jit import Array, kernel


@kernel
def put(row: Array, at: int, value: float) -> int:
    row[at] = value
    return at + 1


@kernel
def put_steps(row: Array, at: int, value: int, first: int, steps: int) -> int:
    """Whether `value` reaches `first`, `first + 1` and so on, for thresholds that matter."""
    for step in range(steps):
        row[at + step] = value >= first + step
    return at + steps
