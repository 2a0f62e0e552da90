"""The shapes of the data folder's files, checked by pydantic.

pydantic is slow to import, so this module is imported only when there is a file to read.
"""

from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError

from kc_env.core.errors import FormatError, printable
from kc_env.core.options import one_of
from kc_play.levels import COLUMNS, RESULTS
from kc_play.settings import Settings

_Column = Annotated[str, AfterValidator(lambda name: one_of("a column", name, COLUMNS))]
_Result = Annotated[str, AfterValidator(lambda name: one_of("a result", name, RESULTS))]
_Count = Annotated[int, Field(strict=True, ge=0, le=10**9)]
_Content = TypeVar("_Content")
_adapter = cache(TypeAdapter[Any])


@dataclass(frozen=True)
class SaveVersion1:
    settings: Settings
    column: _Column | None
    sheet: tuple[tuple[_Count, ...], ...]
    record: dict[str, Any]


@dataclass(frozen=True)
class WinsFile:
    counts: dict[_Column, Annotated[dict[_Result, _Count], Field(min_length=len(RESULTS))]]
    latest: dict[str, tuple[_Column, _Result]]


def validated(kind: type[_Content], document: Any) -> _Content:
    """A document as an instance of `kind`, or an error that names the key at fault."""
    try:
        content: _Content = _adapter(kind).validate_python(document)  # type: ignore[arg-type]
    except ValidationError as invalid:
        error = invalid.errors()[0]
        place = ".".join(map(str, error["loc"]))
        cause = error["msg"].removeprefix("Value error, ")
        raise FormatError(printable(f"{place}: {cause}" if place else cause)) from None
    return content
