"""Large read-only arrays that kernels look values up in.

A kernel may read a small global array directly. But CUDA copies such an array into its constant
memory, once for each use, and there are only 64 KB of that.
"""

import hashlib
from collections.abc import Callable
from typing import Any

from numba import from_dtype, types
from numba.core import cgutils
from numba.extending import intrinsic

from kc_env.kernels.jit import Array


def lookup(values: Array) -> Callable[[], Array]:
    """A function that gives kernels this contiguous array, from one copy in ordinary memory."""
    kind = types.Array(from_dtype(values.dtype), values.ndim, "C", readonly=True)

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        name = f"lookup_{hashlib.sha256(values.tobytes()).hexdigest()[:16]}"
        if name not in builder.module.globals:
            contents = cgutils.make_bytearray(values.tobytes())
            cgutils.global_constant(builder, name, contents, "linkonce_odr").align = 8
        array = context.make_array(kind)(context, builder)
        context.populate_array(
            array,
            data=builder.bitcast(builder.module.globals[name], array.data.type),
            shape=[cgutils.intp_t(size) for size in values.shape],
            strides=[cgutils.intp_t(stride) for stride in values.strides],
            itemsize=values.itemsize,
            meminfo=None,
        )
        return array._getvalue()

    get: Callable[[], Array] = intrinsic(lambda _: (kind(), lower))
    return get
