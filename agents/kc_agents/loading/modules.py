"""Importing a user's modules from their folder, and packing them for other processes."""

import hashlib
import importlib
import importlib.util
import pkgutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

_HOME = "__agent_folder__"  # on each module that an agent brought in from its own folder


@contextmanager
def on_path(folder: Path) -> Iterator[None]:
    """Let a user's code import from its folder meanwhile. `sys.path` is then as it was."""
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        with suppress(ValueError):  # that code may have taken it off
            sys.path.remove(str(folder))


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """`on_path` for loading an agent, which must get its own `model.py` and not another agent's."""
    importlib.invalidate_caches()
    offered = {found.name for found in pkgutil.iter_modules([str(folder)])}
    for name, module in _modules():
        if name.partition(".")[0] in offered and vars(module).get(_HOME, folder) != folder:
            del sys.modules[name]
    earlier = set(sys.modules)
    try:
        with on_path(folder):
            yield
    finally:
        for name, module in _modules():
            if name not in earlier and _lies_in(folder, name, module):
                setattr(module, _HOME, folder)


def import_file(file: Path) -> ModuleType:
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
        if name not in registered and (_HOME in vars(module) or _lies_in(folder, name, module))
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(thing))
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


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
