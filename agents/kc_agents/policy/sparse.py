"""A linear layer that skips its inputs' zeros.

Two thirds of the features and of the rectified units are zero, and a general matrix product spends
most of its time on them. Here each row's other entries are listed first. Then, for one tile of
outputs at a time, whose weights fit the processor's nearest cache, each row sums the weights of its
listed inputs in registers. A row's result does not depend on the rest of its batch.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from kc_env.kernels.jit import Array, kernel

_TILE = 32  # outputs
_ROWS = 128  # at a time, so that they stay in the cache from one tile to the next
_CACHE_LINE = 64  # bytes
_FUSED = ("contract",)  # lets a product and a sum be one instruction


class SparseLayer:
    def __init__(self, weight: Array, bias: Array) -> None:
        self._outputs, self._inputs = weight.shape
        spare = -self._outputs % _TILE
        by_tile = np.pad(weight, ((0, spare), (0, 0))).reshape(-1, _TILE, self._inputs)
        self._tiles = _aligned(by_tile.transpose(0, 2, 1))
        self._bias = np.pad(bias, (0, spare)).astype(np.float32)

    def __call__(
        self, inputs: Array, rectify: bool, extra: Array | None = None, owners: Array | None = None
    ) -> Array:
        """`inputs @ weight.T + bias + extra[owners]`, and with `rectify` no less than 0."""
        inputs = np.ascontiguousarray(inputs, np.float32)
        if extra is None or owners is None:
            biases, owners = self._bias[None], np.zeros(len(inputs), np.int64)
        else:
            biases = np.tile(self._bias, (len(extra), 1))
            biases[:, : self._outputs] += extra
        if inputs.shape != (len(owners), self._inputs):
            raise ValueError(f"a layer of {self._inputs} inputs was given {inputs.shape}")
        places = np.empty(min(len(inputs), _ROWS) * self._inputs + 1, np.uint32)
        starts = np.empty(_ROWS + 1, np.int64)
        outputs = np.empty((len(inputs), len(self._bias)), np.float32)
        floor = np.float32(0 if rectify else -np.inf)
        _multiply(inputs, self._tiles, biases, owners, floor, places, starts, outputs)
        return outputs[:, : self._outputs]


def _aligned(array: Array) -> Array:
    """A float32 copy that starts on a cache line, so that no vector of it straddles two."""
    buffer = np.empty(array.size * 4 + _CACHE_LINE, np.uint8)
    start = -buffer.ctypes.data % _CACHE_LINE
    copy = buffer[start : start + array.size * 4].view(np.float32).reshape(array.shape)
    copy[:] = array
    return copy


@kernel
def _multiply(
    inputs: Array,
    tiles: Array,
    biases: Array,
    owners: Array,
    floor: np.float32,
    places: Array,
    starts: Array,
    outputs: Array,
) -> None:
    for first in range(0, len(inputs), _ROWS):
        rows = inputs[first : first + _ROWS]
        _list_nonzero(rows, places, starts)
        for tile, weights in enumerate(tiles):
            for i, row in enumerate(rows):
                bias = biases[owners[first + i], tile * _TILE :]
                output = outputs[first + i, tile * _TILE :]
                _tile_product(output, bias, weights, row, places[starts[i] : starts[i + 1]], floor)


@kernel
def _list_nonzero(rows: Array, places: Array, starts: Array) -> None:
    """Row `i` is not zero at `places[starts[i] : starts[i + 1]]`."""
    starts[0] = count = np.uint64(0)  # unsigned, which spares each index a test of its sign
    for i, row in enumerate(rows):
        for place in range(len(row)):
            places[count] = place  # kept only if counted: a branch would often be guessed wrong
            count += np.uint64(row[place] != 0)
        starts[i + 1] = count


@intrinsic  # type: ignore[untyped-decorator]
def _tile_product(
    _: Any, output: Any, bias: Any, weights: Any, row: Any, places: Any, floor: Any
) -> Any:
    """`output[:_TILE] = maximum(bias[:_TILE] + row[places] @ weights[places], floor)`.

    It is written in LLVM's portable vectors, because numba's own loop keeps its sums in memory.
    """
    return types.void(output, bias, weights, row, places, floor), _emit_tile_product


def _emit_tile_product(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    vector, index = ir.VectorType(ir.FloatType(), _TILE), ir.IntType(64)
    output, bias, weights, row, places = (
        context.make_array(kind)(context, builder, array)
        for kind, array in zip(signature.args[:-1], arguments[:-1], strict=True)
    )

    def tile_of(array: Any, number: Any) -> Any:
        return builder.gep(builder.bitcast(array.data, vector.as_pointer()), [number])

    def repeated(number: Any) -> Any:
        one = builder.insert_element(vector(None), number, index(0))
        return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), _TILE)(None))

    def add_input(total: Any, entry: Any) -> None:
        place = builder.zext(builder.load(builder.gep(places.data, [entry])), index)
        value = repeated(builder.load(builder.gep(row.data, [place])))
        product = builder.fmul(value, builder.load(tile_of(weights, place), align=4), flags=_FUSED)
        builder.store(builder.fadd(builder.load(total), product, flags=_FUSED), total)

    # Two sums take turns, so that an addition need not wait for the one before it.
    even = cgutils.alloca_once_value(builder, builder.load(tile_of(bias, index(0)), align=4))
    odd = cgutils.alloca_once_value(builder, vector(None))
    last = builder.sub(places.nitems, index(1))
    with cgutils.for_range_slice(builder, index(0), last, index(2)) as (entry, _):
        add_input(even, entry)
        add_input(odd, builder.add(entry, index(1)))
    with builder.if_then(builder.trunc(places.nitems, ir.IntType(1))):  # one is left over
        add_input(even, last)
    total, floor = builder.fadd(builder.load(even), builder.load(odd)), repeated(arguments[-1])
    total = builder.select(builder.fcmp_ordered("<", total, floor), floor, total)  # NaN stays NaN
    builder.store(total, tile_of(output, index(0)), align=4)
    return context.get_dummy_value()
