"""Two nodes, and no Ray at all. tests/training/test_on_ray.py has what runs on a local one."""

import socket
import sys
import threading
from pathlib import Path

import pytest

from evaluating import needs_ray, python_with_own_ray
from kc_eval import cluster

TWO_NODES = Path(__file__).with_name("two_nodes.py")
# The doomed node's worker stops inside a block and says so; the other waits until it is dead.
KILLED_IN_A_BLOCK = """
import runpy, sys, threading, time
from pathlib import Path
import ray, kc_agents, kc_env, kc_eval

caught, killed = Path("caught").resolve(), Path("killed").resolve()

def wait_for(file):
    while not file.exists():
        time.sleep(0.02)

class Stalling(kc_env.BatchAgent):
    def __init__(self, doomed=None):
        self.doomed = doomed

    def choose_batch(self, views, seeds):
        if self.doomed and ray.get_runtime_context().get_node_id() == self.doomed:
            caught.touch()
            threading.Event().wait()
        elif self.doomed:
            wait_for(killed)
        return kc_agents.load("patient").choose_batch(views, seeds)

options = {"deals": 12, "keep": "all"}
expected = kc_eval.evaluate(Stalling(), **options)
with runpy.run_path(sys.argv[1])["two_nodes"]() as (cluster, second):
    def kill():
        wait_for(caught)
        cluster.remove_node(second, allow_graceful=False)
        killed.touch()

    with kc_eval.connect(cluster.address):
        many = {"deals": 4096, "keep": "losses", "keep_limit": 20}
        shared = kc_eval.evaluate("patient", ray=cluster.address, **many)
        assert shared == kc_eval.evaluate("patient", **many)
        threading.Thread(target=kill, daemon=True).start()
        result = kc_eval.evaluate(Stalling(second.node_id), ray=cluster.address, **options)
assert result == expected
"""


@pytest.mark.slow
@needs_ray
def test_a_block_whose_node_dies_is_played_again_with_the_same_result(folder):
    python_with_own_ray("-c", KILLED_IN_A_BLOCK, TWO_NODES, cwd=folder)
    assert (folder / "killed").exists()


@pytest.mark.parametrize("command", [["eval", "random"], ["tournament", "random", "patient"]])
def test_without_the_extra_it_says_what_to_install(kc, monkeypatch, command):
    monkeypatch.setitem(sys.modules, "ray", None)
    assert 'pip install "kings-corner-rl[ray]"' in kc(*command, "--ray", "local").refusal


@needs_ray
@pytest.mark.parametrize(
    ("kind", "cause"),
    [("closed", "refused"), ("silent", "no reply in 0.3 s"), ("web", "something else listens")],
)
def test_an_address_that_does_not_answer_is_refused(kc, monkeypatch, kind, cause):
    def answer():
        with server.accept()[0] as connection:
            connection.recv(100)
            connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    if kind == "silent":
        monkeypatch.setattr(cluster, "ANSWER_SECONDS", 0.3)
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if kind != "closed":
            server.listen()
        if kind == "web":
            threading.Thread(target=answer, daemon=True).start()
        address = f"127.0.0.1:{server.getsockname()[1]}"
        refusal = kc("eval", "random", "--ray", address).refusal
    assert f"Ray does not answer at {address}" in refusal
    assert cause in refusal


@pytest.mark.parametrize("address", ["", "127.0.0.1", "127.0.0.1:port", "127.0.0.1:99999", "[:1"])
def test_an_address_that_is_none_is_refused(kc, address):
    assert "local, auto, host:port" in kc("eval", "random", "--ray", address).refusal
