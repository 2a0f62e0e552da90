import sys
from typing import NamedTuple

import pytest

from kc_cli.main import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def refusal(self):
        """The one line with which bad input was refused."""
        lines = [line for line in self.err.splitlines() if "Compiling" not in line]
        assert (self.status, self.out, len(lines)) == (2, "", 1), self
        return lines[0]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty current folder. The modules that a test imports from it are then forgotten."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield tmp_path
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


@pytest.fixture
def kc(folder, monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["kc", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Ran(stopped.value.code, *capsys.readouterr())

    return run
