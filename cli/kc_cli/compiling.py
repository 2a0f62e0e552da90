"""Saying, once, that numba is compiling, so that a slow first start is not taken for a hang."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

NOTICE = "Compiling for this machine. It can take a minute, and later starts skip it."


def _print_notice() -> None:
    print(f"kc: {NOTICE}", file=sys.stderr, flush=True)


_waiting: list[Callable[[], object]] = []
"""Those who asked to be told. The last is told of the next compilation, and nobody after that."""


def announce() -> None:
    """Print the notice on stderr if this process comes to compile anything."""
    _waiting[:] = [_print_notice]
    if not any(isinstance(finder, _ImportWatcher) for finder in sys.meta_path):
        sys.meta_path.insert(0, _ImportWatcher())


@contextmanager
def announced_by(tell: Callable[[], object]) -> Iterator[None]:
    """Have `tell` give the notice instead. It is called on the thread that compiles."""
    _waiting.append(tell)
    try:
        yield
    finally:
        if tell in _waiting:
            _waiting.remove(tell)


class _ImportWatcher:
    """Starts to listen when the kernels are imported: importing numba sooner would slow --help."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name != "kc_env.kernels.jit":
            return
        from numba.core import event

        class Listener(event.Listener):  # type: ignore[misc]
            def on_start(self, _: object) -> None:
                if _waiting:
                    tell = _waiting[-1]
                    _waiting.clear()
                    tell()

            def on_end(self, _: object) -> None:
                pass

        event.register("numba:compile", Listener())
