"""How an observation is laid out: named runs of small whole numbers."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

NO_MOVE = -1
"""What a masked-out action decodes to."""


class Field(NamedTuple):
    name: str
    size: int
    high: int
    meaning: str


def starts(fields: Sequence[Field]) -> list[int]:
    """Where each field begins."""
    return list(accumulate((field.size for field in fields[:-1]), initial=0))


def slices(fields: Sequence[Field]) -> dict[str, slice]:
    placed = zip(fields, starts(fields), strict=True)
    return {field.name: slice(start, start + field.size) for field, start in placed}
