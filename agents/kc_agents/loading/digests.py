"""The SHA-256 of the files that an agent is made from, which tells whether it has changed."""

import ast
import hashlib
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from kc_env.core import files

WEIGHTS = {".ckpt", ".npy", ".npz", ".onnx", ".pkl", ".pt", ".pth", ".safetensors", ".zip"}
_CODE_AND_CACHES = {".py", ".pyc", ".nbi", ".nbc"}
_NATIVE_WEIGHTS = re.compile(r"""["']([^"'\n]{1,300}\.(?:onnx|safetensors))["']""")
_opened: ContextVar[set[str] | None] = ContextVar("opened", default=None)


def digest(paths: Iterable[Path]) -> str:
    """The digest of these files' contents. Their names do not count."""
    digests = set()
    for path in paths:
        with files.reading(path) as file:
            digests.add(hashlib.file_digest(file, "sha256").hexdigest())  # type: ignore[call-overload]
    return combined(digests)


def combined(digests: Iterable[str]) -> str:
    """One file's own SHA-256, or the SHA-256 of several files' sorted digests."""
    joined = "".join(distinct := sorted(set(digests)))
    return joined if len(distinct) == 1 else hashlib.sha256(joined.encode()).hexdigest()


def stamps(paths: Iterable[Path]) -> dict[Path, tuple[int, int, int] | None]:
    """A quick check for changes: a file's stamp differs once it is written, replaced or removed."""
    found: dict[Path, tuple[int, int, int] | None] = dict.fromkeys(paths)
    for path in found:
        with suppress(OSError, ValueError):
            status = path.stat()
            found[path] = status.st_ino, status.st_mtime_ns, status.st_size
    return found


def is_installed(file: str) -> bool:
    """Whether a file belongs to Python, to a library or to this project, and not to the user."""
    libraries = os.path.dirname(os.__file__), str(Path(__file__).parents[1])  # noqa: PTH120
    return file.startswith(libraries) or "site-packages" in file or "dist-packages" in file


def source_files(file: Path, folder: Path) -> set[Path]:
    """A module's file, and those of all that it imports from `folder`, even inside functions."""
    found, waiting = set(), [file]
    while waiting:
        if (file := waiting.pop()) not in found and file.is_file():
            found.add(file)
            with suppress(SyntaxError, ValueError):  # an error that shows if it is ever imported
                for module in _imports(file, folder):
                    waiting += [module.with_suffix(".py"), module / "__init__.py"]
    return found


def weights_named_in(sources: Iterable[Path], folder: Path) -> set[Path]:
    """The safetensors and ONNX files whose names are in the code, from here or from `folder`.

    Their libraries open them where Python cannot see it.
    """
    texts = (file.read_text("utf-8", "replace") for file in sources if file.suffix == ".py")
    names = {name for text in texts for name in _NATIVE_WEIGHTS.findall(text)}
    paths = (root / files.expand_home(name) for name in names for root in (Path.cwd(), folder))
    return {path for path in paths if os.path.isfile(path)}  # noqa: PTH113 - Path's own may raise


def _imports(file: Path, folder: Path) -> Iterator[Path]:
    """Where each package and module that the file imports would be, without a suffix."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            root, names = folder, [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level <= len(file.parents):
            root = file.parents[node.level - 1] if node.level else folder
            names = [f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names]
        else:
            continue
        for parts in (name.split(".") for name in names if not name.startswith("kc_")):
            yield from (root.joinpath(*parts[: depth + 1]) for depth in range(len(parts)))


@contextmanager
def data_files_read(folder: Path) -> Iterator[set[Path]]:
    """A set that ends up with the files read in the block: those in `folder`, and any weights."""
    _listen_for_opens()
    opened, read = set[str](), set[Path]()
    token = _opened.set(opened)
    try:
        yield read
    finally:
        _opened.reset(token)
    for path in (Path(name) for name in opened if not is_installed(name)):
        is_own = path.is_relative_to(folder) and not any(
            part.startswith(".") for part in path.relative_to(folder).parts
        )
        is_data = path.suffix in WEIGHTS or (is_own and path.suffix not in _CODE_AND_CACHES)
        if is_data and path.is_file():
            read.add(path)


@cache  # an audit hook cannot be removed, so there is only ever one
def _listen_for_opens() -> None:
    def listen(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (opened := _opened.get()) is not None:
            path, _, flags = arguments
            if not isinstance(path, int) and not flags & (os.O_WRONLY | os.O_RDWR):
                opened.add(os.path.realpath(os.fsdecode(path)))

    sys.addaudithook(listen)
