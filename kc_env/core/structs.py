"""Copying between a state and a view inside a kernel, without listing their fields."""

from typing import Any

from numba.core import cgutils, types
from numba.extending import intrinsic


@intrinsic  # type: ignore[untyped-decorator]
def copy_shared(_: Any, target: Any, source: Any) -> Any:
    """Copy every field that has the same name, type and shape in both records.

    Fields that lie side by side in both are copied together, with a few wide instructions.
    """
    runs: list[list[int]] = []  # the place in the target, the place in the source, and the bytes
    for name in target.dtype.names:
        if name in source.dtype.names and target.dtype[name] == source.dtype[name]:
            places, size = [target.offset(name), source.offset(name)], target.dtype[name].itemsize
            if runs and places == [start + runs[-1][2] for start in runs[-1][:2]]:
                runs[-1][2] += size
            else:
                runs.append([*places, size])

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        for *places, size in runs:
            to, origin = (
                cgutils.get_record_member(builder, record, place, cgutils.int8_t)
                for record, place in zip(arguments, places, strict=True)
            )
            cgutils.raw_memcpy(builder, to, origin, cgutils.intp_t(size), 1)
        return context.get_dummy_value()

    return types.void(target, source), lower
