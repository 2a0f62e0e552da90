from itertools import count

import pytest


@pytest.fixture(autouse=True)
def fresh_seeds_in_order(monkeypatch):
    """Games that are given no seed still get the same deals in every run."""
    monkeypatch.setattr("kc_env.kernels.streams.fresh_seed", count(1000).__next__)
