"""Copying between a state and a view inside a kernel, without listing their fields."""

from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic


@intrinsic  # type: ignore[untyped-decorator]
def copy_shared(_: Any, target: Any, source: Any) -> Any:
    """Copy every field that has the same name, type and shape in both records.

    It compiles to one load and one store for each number, so copies that are never read cost
    nothing.
    """
    shared = [
        name
        for name in target.dtype.names
        if name in source.dtype.names and target.dtype[name] == source.dtype[name]
    ]

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        for name in shared:
            field: np.dtype[Any] = target.dtype[name]
            number = context.get_data_type(types.Integer.from_bitwidth(8 * field.base.itemsize))
            for offset in range(0, field.itemsize, field.base.itemsize):
                to, origin = (
                    cgutils.get_record_member(builder, value, kind.offset(name) + offset, number)
                    for value, kind in zip(arguments, (target, source), strict=True)
                )
                builder.store(builder.load(origin), to)
        return context.get_dummy_value()

    return types.void(target, source), lower
