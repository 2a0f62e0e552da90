"""States, views and tables in torch's memory, which has no structured arrays of its own."""

from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from kc_env.kernels.jit import Array

# By the size of a field's entries. torch can do little with unsigned numbers.
_WHOLE_NUMBERS = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}


class Records:
    """A row of `bytes` for each record. `records["field"]` is a tensor over the same memory."""

    def __init__(self, bytes_: Tensor, dtype: np.dtype[Any]) -> None:
        self.bytes, self.dtype = bytes_, dtype
        self._fields: dict[str, Tensor] = {}

    def numpy(self) -> Array:
        """The records on the host. On the CPU it is the same memory."""
        return self.bytes.cpu().numpy().reshape(-1).view(self.dtype)

    def take(self, indices: Tensor) -> Self:
        return type(self)(self.bytes.index_select(0, indices), self.dtype)

    def __len__(self) -> int:
        return len(self.bytes)

    def __getitem__(self, name: str) -> Tensor:
        if name not in self._fields:
            fields: Any = self.dtype.fields
            field, start = fields[name]
            columns = self.bytes[:, start : start + field.itemsize]
            entries = columns.view(_WHOLE_NUMBERS[field.base.itemsize])
            self._fields[name] = entries if field.shape else entries[:, 0]
        return self._fields[name]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.bytes, self.dtype)
