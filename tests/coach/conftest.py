import io
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import kc_agents
from evaluating import write_weights
from kc_cli.main import main

BENCHMARKS = Path(__file__).parents[2] / "eval" / "benchmarks"


@pytest.fixture(scope="session")
def untrained(tmp_path_factory):
    """A small network that knows nothing: whatever an expert gets right with it is the search's."""
    return kc_agents.load(write_weights(tmp_path_factory.mktemp("weights") / "a.safetensors"))


@pytest.fixture(scope="session")
def benchmark_script():
    return lambda name: SimpleNamespace(**runpy.run_path(str(BENCHMARKS / f"{name}.py")))


@pytest.fixture
def kc(monkeypatch, capsys):
    """Runs a command in process, and gives its exit status, stdout and stderr."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        monkeypatch.setattr(sys, "argv", ["kc", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run
