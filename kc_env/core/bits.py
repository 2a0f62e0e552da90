"""Sets of cards or slots, held as the bits of a non-negative 64-bit integer.

Each function is plain Python when called from Python, and a machine instruction or two in a kernel.
"""

from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, register_jitable, type_callable


def size(bits: int) -> int:
    return int(bits).bit_count()


def lowest(bits: int) -> int:
    """The smallest member, or 64 if there is none."""
    return (int(bits) & -int(bits)).bit_length() - 1 if bits else 64


def highest(bits: int) -> int:
    """The largest member, or -1 if there is none."""
    return int(bits).bit_length() - 1


def only_lowest(bits: int) -> int:
    """The set of the smallest member alone, which is empty if there is none."""
    return bits & -bits


def without_lowest(bits: int) -> int:
    return bits & bits - 1


def members(bits: int) -> Iterator[int]:
    """Every member, smallest first. Not for kernels."""
    return (member for member in range(highest(bits) + 1) if int(bits) >> member & 1)


def _compile_as(function: Callable[[int], int], emit: Callable[[Any, Any], Any]) -> None:
    def typer(_: Any) -> Any:
        return lambda bits: types.int64 if isinstance(bits, types.Integer) else None

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit(builder, context.cast(builder, arguments[0], signature.args[0], types.int64))

    type_callable(function)(typer)
    lower_builtin(function, types.Integer)(lower)


register_jitable(only_lowest)
register_jitable(without_lowest)
_ZERO_IS_ALLOWED = ir.IntType(1)(0)
_compile_as(size, lambda builder, bits: builder.ctpop(bits))
_compile_as(lowest, lambda builder, bits: builder.cttz(bits, _ZERO_IS_ALLOWED))
_compile_as(
    highest, lambda builder, bits: builder.sub(bits.type(63), builder.ctlz(bits, _ZERO_IS_ALLOWED))
)
