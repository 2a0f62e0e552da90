from itertools import count

import pytest


@pytest.fixture(autouse=True)
def fresh_seeds_in_order(monkeypatch):
    """Games that are given no seed still get the same deals in every run."""
    monkeypatch.setattr("kc_env.kernels.streams.fresh_seed", count(1000).__next__)


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("kc_play.terminal.showing.PAUSES", {"normal": 0, "fast": 0})
    for name in "DOUBLE_SECONDS", "FIRST_REPEAT_SECONDS":  # a pilot types faster than a held key
        monkeypatch.setattr(f"kc_play.terminal.repeats.{name}", 0)
    monkeypatch.setattr("textual._wait.SLEEP_GRANULARITY", 0.003, raising=False)  # the pilot's own
