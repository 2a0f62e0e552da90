"""A row of features as named fields, and the kernels that fill them."""

from types import ModuleType
from typing import Any, NamedTuple

from kc_env.kernels.jit import Array, kernel


class Span(NamedTuple):
    """Where a field lies in its row."""

    start: int
    size: int


class Layout:
    """The fields of a row in order, each given by its name and size."""

    def __init__(self, **sizes: int) -> None:
        self.sizes, self.size = sizes, 0
        self.slices: dict[str, slice] = {}
        self.spans: Any = ModuleType("spans")
        """Each field's `Span` as an attribute. It is a module, so kernels read it as constants."""
        for name, size in sizes.items():
            self.slices[name] = slice(self.size, self.size + size)
            setattr(self.spans, name, Span(self.size, size))
            self.size += size


@kernel
def get(row: Array, field: Span) -> Any:
    return row[field.start]


@kernel
def put(row: Array, field: Span, value: float) -> None:
    row[field.start] = value


@kernel
def put_at(row: Array, field: Span, place: int, value: float) -> None:
    row[field.start + place] = value


@kernel
def add_at(row: Array, field: Span, place: int, value: float) -> None:
    row[field.start + place] += value


@kernel
def put_steps(row: Array, field: Span, value: int, first: int) -> None:
    """Whether `value` reaches `first`, `first + 1` and so on, for thresholds that matter."""
    for step in range(field.size):
        row[field.start + step] = value >= first + step


@kernel
def put_levels(row: Array, field: Span, value: int, levels: tuple[int, ...]) -> None:
    """Whether `value` reaches each of these levels."""
    for place, level in enumerate(levels):
        row[field.start + place] = value >= level


@kernel
def shifted(field: Span, by: int) -> Span:
    """A field of a group, in a row where that group starts at `by`."""
    return Span(field.start + by, field.size)
