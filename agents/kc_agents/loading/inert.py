"""Reading the numbers in an untrusted pickle, without running or importing what it names."""

import io
import pickle
from typing import Any, Self

import numpy as np

from kc_env.kernels.jit import Array


class Inert(dict[Any, Any]):
    """Stands in for every class and function, and keeps what the pickle passes to them."""

    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __new__(cls, *arguments: Any, **_: Any) -> Self:
        made = super().__new__(cls)
        made.arguments = arguments
        return made

    def __init__(self, *_: Any) -> None:
        super().__init__()

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def append(self, item: Any) -> None:
        """A subclass of list is filled through this."""


class _Reader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type[Inert]:
        return Inert


def read_pickle(data: bytes) -> Any:
    return _Reader(io.BytesIO(data)).load()


def numbers(pickled: Any) -> Array:
    """A plain number, or a NumPy scalar or array that `read_pickle` gave, as float64."""
    match pickled:
        case int() | float():
            return np.array(pickled, np.float64)
        case Inert(arguments=(Inert() as dtype, bytes() as raw)):  # a scalar
            shape, order = (), "C"
        case Inert(arguments=(raw, dtype, shape, order)):  # an array, by protocol 5
            pass
        case Inert(state=(_, shape, dtype, is_fortran, raw)):  # or by an earlier one
            order = "F" if is_fortran else "C"
        case _:
            raise ValueError("it holds something else where numbers belong")
    byte_order, kind = dtype.state[1], dtype.arguments[0]
    flat = np.frombuffer(raw, byte_order + kind)
    return flat.astype(np.float64).reshape(shape, order="F" if order == "F" else "C")
