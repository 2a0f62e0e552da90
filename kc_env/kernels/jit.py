"""The decorator that compiles every kernel, with a disk cache that cannot go stale.

numba watches only the file that a function is written in, so its cache would go on running the
old rules after an edit to a callee or a constant elsewhere. Here the name under which a kernel is
cached carries a digest of its module and of every project module which that one imports.
"""

import ast
import hashlib
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias, TypeVar, cast

import numba
from numpy.typing import NDArray

from kc_env.kernels.cache import CheckedCache

Array: TypeAlias = NDArray[Any]
Struct: TypeAlias = Any
"""One element of a structured array. Kernels get it by reference, and read it as `s["field"]`."""

_Function = TypeVar("_Function", bound=Callable[..., Any])
# Parsing only these statements, and not whole files, saves a tenth of a second at each start.
_IMPORT = re.compile(rb"^(?:import kc_.*|from (?:kc_|\.)\S* import (?:\([^)]*\)|.*))", re.MULTILINE)

if numba.config.DISABLE_JIT:
    # Interpreted, `1 << card` overflows in NumPy's int8, and the games would be wrong in silence.
    raise ImportError("kc_env needs numba's compiler: unset NUMBA_DISABLE_JIT")


def kernel(function: _Function) -> _Function:
    """Compile a function that neither allocates nor raises.

    It may close over modules, which is how one loop serves both games, and over whole numbers.
    Nothing else will do: numba finds a closure in its cache only if what it holds pickles alike
    in every process.
    """
    return _compile(function, inline=False)


def inline_kernel(function: _Function) -> _Function:
    """A kernel that is copied into each caller: for the body of a hot loop, where a call shows."""
    return _compile(function, inline=True)


def per_game(function: _Function) -> _Function:
    """One game's part of a batch loop. It may take modules of kernels as arguments.

    Its source is pasted into each loop that calls it, so it is compiled, and cached, only there.
    """
    return cast(_Function, numba.njit(inline="always")(function))


def kernel_maker(function: _Function) -> _Function:
    """Mark a function that defines kernels when called. It is called once for each argument."""
    _digest(function.__module__)  # reads the sources now, while they are the ones that were loaded
    return cast(_Function, cache(function))


def _compile(function: _Function, inline: bool) -> _Function:
    held = [cell.cell_contents for cell in function.__closure__ or ()]
    modules = [function.__module__, *(m.__name__ for m in held if isinstance(m, ModuleType))]
    numbers = [str(value) for value in held if isinstance(value, int)]
    function.__qualname__ = "_".join([function.__name__, *numbers, _digest(*modules)])
    # Without numba's runtime there is no reference counting, whose atomic writes would cost a
    # loop over games half its speed and make threads fight over one cache line.
    # A wrapper for calls from C, which nothing makes, would add a sixth to the compiling.
    options = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
    compiled = numba.njit(**options, forceinline=inline)(function)
    with suppress(RuntimeError):  # no folder to write to: compile in each process instead
        compiled._cache = CheckedCache(function)
    return cast(_Function, compiled)


@cache
def _digest(*modules: str) -> str:
    digest = hashlib.sha256(repr((modules, numba.config.BOUNDSCHECK)).encode())
    seen: set[str] = set()
    waiting = list(modules)
    while waiting:
        if (module := waiting.pop()) not in seen:
            seen.add(module)
            source, imports = _read(module)
            digest.update(source)
            waiting += imports
    return digest.hexdigest()[:12]


@cache
def _read(module: str) -> tuple[bytes, list[str]]:
    """A loaded module's source, and the project modules that it imports at its top level."""
    loaded = sys.modules[module]
    source = Path(loaded.__file__ or "").read_bytes()
    imports: list[str] = []
    for node in ast.parse(b"\n".join(_IMPORT.findall(source))).body:
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), loaded.__package__)
            names = [f"{origin}.{alias.name}" for alias in node.names]
            imports += [name if name in sys.modules else origin for name in names]
    return source, [name for name in imports if name.startswith("kc_")]
