"""Importing a user's modules from their folder, and packing them for other processes."""

import hashlib
import importlib
import importlib.util
import pkgutil
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from kc_agents.loading.digests import (
    data_files_read,
    is_installed,
    source_files,
    stamps,
    weights_named_in,
)

_HOME = "__agent_folder__"  # set on each module that an agent imported from its own folder
_FILES = "__agent_files__"  # set on an agent's module: the stamps of the files it was made from

_set_aside: dict[Path, dict[str, ModuleType]] = defaultdict(dict)
"""Each folder's modules whose names another folder's modules have taken in `sys.modules`."""


@contextmanager
def on_path(folder: Path) -> Iterator[None]:
    """Let a user's code import from its folder: its own `model.py`, and not another agent's."""
    taken = [name for name in _offered(folder) if _is_from_elsewhere(name, folder)]
    others = _remove(taken)
    sys.modules.update(_set_aside.pop(folder, {}))
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        with suppress(ValueError):  # that code may have removed it
            sys.path.remove(str(folder))
        _set_aside[folder] = _remove(taken)
        sys.modules.update(others)


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """`on_path` for loading an agent. If its files have changed, they are imported again."""
    importlib.invalidate_caches()
    _offered.cache_clear()
    with on_path(folder):
        own = {name: vars(module) for name, module in _modules() if _home(module) == folder}
        if any(stamps(each.get(_FILES, {})) != each.get(_FILES, {}) for each in own.values()):
            _remove(own)
        earlier, usual = set(sys.modules), sys.dont_write_bytecode
        sys.dont_write_bytecode = True  # a .pyc misses an edit that is made in the same second
        try:
            yield
        finally:
            sys.dont_write_bytecode = usual
            for name, module in _modules():
                if name not in earlier and _lies_in(folder, name, module):
                    setattr(module, _HOME, folder)


def import_source(source: Path | str, folder: Path) -> tuple[ModuleType, set[Path]]:
    """A file or a named module, and the code and data files that it is made from."""
    with data_files_read(folder) as read:
        module = (
            _import_file(source) if isinstance(source, Path) else importlib.import_module(source)
        )
    if _FILES not in vars(module):
        file = vars(module).get("__file__")
        sources = source_files(Path(file), folder) if file else set()
        setattr(module, _FILES, stamps(read | sources | weights_named_in(sources, folder)))
    return module, set(vars(module)[_FILES])


def _import_file(file: Path) -> ModuleType:
    # Under a name of its own, since two files may both be called agent.py.
    name = f"user_agent_{hashlib.sha256(bytes(file) + file.read_bytes()).hexdigest()[:12]}"
    if name not in sys.modules:
        found = importlib.util.spec_from_file_location(name, file)
        assert found is not None and found.loader is not None
        module = sys.modules[name] = importlib.util.module_from_spec(found)
        module.__getattr__ = _missing_from(file.name)  # type: ignore[method-assign]
        try:
            found.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _missing_from(file: str) -> Callable[[str], Any]:
    def missing(attribute: str) -> Any:
        raise AttributeError(f"{file} has no attribute {attribute!r}")

    return missing


def pack(thing: object, folder: Path) -> bytes:
    """A pickle that holds the code of the user's modules, and not only their names."""
    registered = cloudpickle.list_registry_pickle_by_value()
    modules = [
        module
        for name, module in _modules()
        if name not in registered and (_home(module) or _lies_in(folder, name, module))
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(thing))
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


@cache
def _offered(folder: Path) -> list[str]:
    names = (found.name for found in pkgutil.iter_modules([str(folder)]))
    return [name for name in names if not name.startswith(("kc_", "__"))]


def _is_from_elsewhere(name: str, folder: Path) -> bool:
    """Whether the loaded module of this name is a user's, from another folder."""
    file = getattr(sys.modules.get(name), "__file__", None)
    return bool(file) and _is_outside(str(file), name, folder)


@cache
def _is_outside(file: str, name: str, folder: Path) -> bool:
    return not is_installed(file) and Path(file).resolve().parent not in (folder, folder / name)


def _remove(names: Iterable[str]) -> dict[str, ModuleType]:
    """Take these modules out of `sys.modules`, with their submodules, and return them."""
    removed = {name: sys.modules.pop(name) for name in names if name in sys.modules}
    if packages := tuple(f"{name}." for name in removed if "__path__" in vars(removed[name])):
        removed |= _remove([name for name in sys.modules if name.startswith(packages)])
    return removed


def _home(module: ModuleType) -> Path | None:
    return vars(module).get(_HOME)


def _modules() -> list[tuple[str, ModuleType]]:
    """The loaded modules, each under its own name only."""
    return [
        (name, module)
        for name, module in list(sys.modules.items())
        if type(module) is ModuleType and vars(module).get("__name__") == name
    ]


def _lies_in(folder: Path, name: str, module: ModuleType) -> bool:
    """Whether a module was imported from `folder` itself, and not from a venv somewhere in it."""
    package, file = name.partition(".")[0], str(vars(module).get("__file__"))
    if package.startswith(("kc_", "__")):
        return False
    if not (file.endswith(".py") and file.startswith(str(folder))):
        return False
    return Path(file).parent == folder or Path(file).is_relative_to(folder / package)
