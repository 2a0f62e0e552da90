"""Runs of bytes, many to an instruction: to and from sets of bits, and on the stack.

An observation or a mask is a few sets spelled out a byte per member, and a byte at a time that
costs more than the game does. Each conversion here is defined by its plain loop. On contiguous
bytes, a kernel runs LLVM's portable vector operations in its place.
"""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from kc_env.kernels.jit import Array

WORD = 64
SCRATCH = 512  # more than either game has moves
_BYTE, _WORD = ir.IntType(8), ir.IntType(WORD)


def counter(groups: int, width: int = 1) -> Callable[[Array, int, int], None]:
    """A function that writes how many members a set has in each group of 1 or 2 bits."""

    def write(out: Array, start: int, bits: int) -> None:
        for group in range(groups):
            members = bits >> group * width & (1 << width) - 1
            out[start + group] = (members & 1) + (members >> 1)

    def emit(builder: Any, pointer: Any, bits: Any) -> None:
        source = builder.bitcast(bits, ir.VectorType(_BYTE, 8))
        counts = _test(builder, source, range(0, groups * width, width))
        if width == 2:
            counts = builder.add(counts, _test(builder, source, range(1, groups * width, width)))
        builder.store(counts, builder.bitcast(pointer, counts.type.as_pointer()), align=1)

    _vectorise(write, groups, types.void, emit)
    return write


def marker(
    groups: int, needs: Sequence[Sequence[int]], width: int = 1
) -> Callable[[Array, int, Any], None]:
    """A function that takes up to 8 sets, and writes a row of bytes for each group of 1 or 2 bits.

    Byte `i` of a row is 1 if each of the sets numbered `needs[i]` has a member in that group.
    """
    group_bits, length = (1 << width) - 1, groups * len(needs)

    def write(out: Array, start: int, sets: Any) -> None:
        for place in range(length):
            group, way = divmod(place, len(needs))
            out[start + place] = all(sets[i] >> width * group & group_bits for i in needs[way])

    def emit(builder: Any, pointer: Any, sets: Any) -> None:
        firsts, run = range(0, WORD, width), ir.VectorType(_BYTE, 32)
        by_group = ir.VectorType(_BYTE, len(firsts))
        present = none = by_group(None)  # bit `i` of a byte: whether set `i` has a member there
        for i in range(sets.type.count):
            source = builder.bitcast(builder.extract_value(sets, i), ir.VectorType(_BYTE, 8))
            spread = _shuffle(builder, source, [bit // 8 for bit in firsts])
            members = builder.and_(spread, by_group([group_bits << bit % 8 for bit in firsts]))
            is_empty = builder.icmp_unsigned("==", members, none)
            present = builder.or_(present, builder.select(is_empty, none, by_group(1 << i)))
        for first in (*range(0, length - run.count, run.count), length - run.count):
            places = [divmod(place, len(needs)) for place in range(first, first + run.count)]
            wanted = run([sum(1 << i for i in needs[way]) for _, way in places])
            spread = _shuffle(builder, present, [group for group, _ in places])
            marks = builder.icmp_unsigned("==", builder.and_(spread, wanted), wanted)
            target = builder.bitcast(builder.gep(pointer, [_WORD(first)]), run.as_pointer())
            builder.store(builder.zext(marks, run), target, align=1)

    _vectorise(write, length, types.void, emit)
    return write


def packer(count: int) -> Callable[[Array, int, int], int]:
    """A function that adds to a set the places, among `count` bytes, of those that are not 0."""

    def read(out: Array, start: int, bits: int) -> int:
        for place in range(count):
            bits |= (out[start + place] != 0) << place
        return bits

    def emit(builder: Any, pointer: Any, bits: Any) -> Any:
        shape = ir.VectorType(_BYTE, count)
        values = builder.load(builder.bitcast(pointer, shape.as_pointer()), align=1)
        found = builder.bitcast(builder.icmp_unsigned("!=", values, shape(None)), ir.IntType(count))
        return builder.or_(bits, builder.zext(found, _WORD))

    _vectorise(read, count, types.int64, emit)
    return read


@intrinsic  # type: ignore[untyped-decorator]
def scratch(_: Any) -> Any:
    """Room for `SCRATCH` move codes, on the stack of the kernel that calls this."""
    kind = types.Array(types.int16, 1, "C")

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(kind)(context, builder)
        data = cgutils.alloca_once(builder, ir.IntType(16), SCRATCH)
        context.populate_array(
            array, data=data, shape=[_WORD(SCRATCH)], strides=[_WORD(2)], itemsize=2, meminfo=None
        )
        return array._getvalue()

    return kind(), lower


@intrinsic  # type: ignore[untyped-decorator]
def like(_: Any, record: Any) -> Any:
    """Room for a record of this type on the stack, where writes that nothing reads are free."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        room = cgutils.alloca_once(builder, _WORD, -(-record.size // 8))
        return builder.bitcast(room, arguments[0].type)

    return record(record), lower


def _shuffle(builder: Any, source: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(
        source, source, ir.VectorType(ir.IntType(32), len(places))(places)
    )


def _test(builder: Any, source: Any, bits: Sequence[int]) -> Any:
    """A byte for each of these bits of the word `source`."""
    shape = ir.VectorType(_BYTE, len(bits))
    spread = _shuffle(builder, source, [bit // 8 for bit in bits])
    found = builder.and_(spread, shape([1 << bit % 8 for bit in bits]))
    return builder.zext(builder.icmp_unsigned("!=", found, shape(None)), shape)


def _vectorise(
    loop: Callable[..., Any], length: int, result: Any, emit: Callable[..., Any]
) -> None:
    """Have kernels run `emit`'s code for `loop(out, start, bits)`, which spans `length` bytes."""

    @intrinsic  # type: ignore[untyped-decorator]
    def vector(_: Any, array: Any, start: Any, bits: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            values = context.make_array(array)(context, builder, arguments[0])
            if context.enable_boundscheck:
                for index in (arguments[1], builder.add(arguments[1], _WORD(length - 1))):
                    cgutils.do_boundscheck(context, builder, index, values.nitems)
            return emit(builder, builder.gep(values.data, [arguments[1]]), arguments[2])

        words = (
            types.UniTuple(types.int64, len(bits))
            if isinstance(bits, types.BaseTuple)
            else types.int64
        )
        return result(array, types.int64, words), lower

    @overload(loop, strict=False, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
    def choose(out: Any, start: Any, bits: Any) -> Any:
        if (out.ndim, out.layout, out.dtype.bitwidth) == (1, "C", 8):
            return lambda out, start, bits: vector(out, start, bits)
        return loop
