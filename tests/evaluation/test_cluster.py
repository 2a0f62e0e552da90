"""Two nodes, and no Ray at all. tests/training/test_on_ray.py has what runs on a local one."""

import json
import socket
import sys
import threading
from pathlib import Path

import pytest

from evaluating import needs_ray, python_with_own_ray
from kc_eval import cluster


@needs_ray
def test_two_nodes_give_the_numbers_of_one_process_even_if_one_dies():
    script = Path(__file__).parents[2] / "eval" / "benchmarks" / "two_nodes.py"
    assert json.loads(python_with_own_ray(script, "--agent=patient", "--deals=20000"))["same"]


@pytest.mark.parametrize("command", [["eval", "random"], ["tournament", "random", "patient"]])
def test_without_the_extra_it_says_what_to_install(kc, monkeypatch, command):
    monkeypatch.setitem(sys.modules, "ray", None)
    assert "pip install 'kings-corner-rl[ray]'" in kc(*command, "--ray", "local").refusal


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
