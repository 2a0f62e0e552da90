"""Reading files as people save them, and writing them whole or not at all."""

import io
import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TypeAlias

from kc_env.core.errors import FormatError, NewerFormatError, UnreadableFileError, brief

PathLike: TypeAlias = str | os.PathLike[str]

MAX_TEXT_BYTES = 1_000_000
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_BOM, _DOS_END_OF_FILE = "\ufeff", "\x1a"


def expand_home(path: PathLike) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own raises for `~notes.json`


def _path(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path) or not str(path):
        raise FormatError(f"{brief(path)} is not the name of a file")
    return expand_home(path)


@contextmanager
def reading(path: PathLike) -> Iterator[IO[bytes]]:
    """A file to read. If it cannot be read, the error gives the operating system's reason."""
    try:
        with _path(path).open("rb") as file:
            yield file
    except OSError as error:
        raise UnreadableFileError(f"cannot read {path}: {error.strerror or error}") from None


def read_text(path: PathLike, limit: int = MAX_TEXT_BYTES) -> str:
    with reading(path) as file:
        return read_stream(file, str(path), limit)


def read_stream(file: IO[bytes], name: str, limit: int = MAX_TEXT_BYTES) -> str:
    """Text in any of `_ENCODINGS`, with every line ending made `\\n`."""
    from charset_normalizer import from_bytes  # here, since most programs never read a file

    data = file.read(limit + 1)
    if len(data) > limit:
        raise FormatError(f"{name} is too large: the limit is {limit:,} bytes")
    # With no sample to judge, the first encoding that fits wins. If it were judged as prose, a
    # short list of suit symbols would be taken for garbled text.
    decoded = from_bytes(
        data, cp_isolation=_ENCODINGS, steps=1, chunk_size=0, preemptive_behaviour=False
    ).best()
    return io.StringIO(str(decoded), newline=None).read().lstrip(_BOM).rstrip(_DOS_END_OF_FILE)


def parse_json(text: str, name: str) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise FormatError(f"{name} gives {brief(key)} twice")
            found[key] = value
        return found

    if not text.strip():
        raise FormatError(f"{name} is empty")
    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except FormatError:
        raise
    except json.JSONDecodeError as error:
        raise FormatError(
            f"{name} is not valid JSON: line {error.lineno}: {_cause(error)}"
        ) from None
    except (RecursionError, ValueError):
        raise FormatError(f"{name} is nested too deeply, or has too long a number") from None


def _cause(error: json.JSONDecodeError) -> str:
    """The cause in plain words, if it is a common mistake in JSON that was edited by hand."""
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if before.endswith(",") and rest.startswith(("}", "]")):
        return f"remove the comma before the {rest[0]}"
    if rest.startswith(("//", "/*", "#", "```")):
        return f"remove {brief(rest.splitlines()[0])}, since JSON has no comments or fences"
    return error.msg


def check_format(document: Any, name: str, expected: str, newest: int) -> None:
    """Refuse a document unless it is in the `expected` format, at a version that can be read."""
    if not isinstance(document, dict) or document.get("format") != expected:
        raise FormatError(f"{name} is not a {expected} file")
    version = document.get("version")
    if type(version) is not int:
        raise FormatError(
            f"{name}: its format version must be a whole number, not {brief(version)}"
        )
    if not 1 <= version <= newest:
        cause = f"has format version {brief(version)}, and this release reads up to {newest}"
        if version > newest:
            raise NewerFormatError(f"{name} is from a newer release: it {cause}")
        raise FormatError(f"{name} {cause}")


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """A file to write, which takes the place of `path` only once all of it is on the disk."""
    target = Path(os.path.realpath(_path(path)))
    draft = target.parent / f".{target.name[:48]}.{secrets.token_hex(4)}.tmp"
    try:
        if target.exists() and not target.is_file():  # renaming would destroy a pipe or a device
            raise FormatError(f"cannot write {path}: it is not an ordinary file")
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            with suppress(OSError):  # a private file stays private
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise FormatError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_whole(path: PathLike, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode(errors="replace") if isinstance(content, str) else content)
