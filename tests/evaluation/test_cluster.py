import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
from importlib.util import find_spec
from pathlib import Path

import pytest

from kc_eval import cluster

needs_ray = pytest.mark.skipif(not find_spec("ray"), reason="needs the ray extra")

LOCAL = """
import os, pathlib, ray, kc_agents, kc_env, kc_eval

file = pathlib.Path("mine.py")
file.write_text("def first(view): return view.legal_moves()[0]\\ndef bad(view): return 1 / 0")
first, bad = kc_agents.load("mine:first"), kc_agents.load("mine:bad")
file.unlink()
agents = [first, "random", "heuristic"]
with kc_eval.connect("local", cpus=1):
    print(kc_eval.tournament(agents, deals=3, ray="local") == kc_eval.tournament(agents, deals=3))
    print([node["NodeManagerAddress"] for node in ray.nodes()])
    print("dashboard" in ray._private.worker._global_node.all_processes)
    try:
        kc_eval.evaluate(bad, deals=1, ray="local")
    except kc_env.AgentError as error:
        print(error)
print(ray.is_initialized(), "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER" in os.environ)
"""


def python(*arguments):
    with tempfile.TemporaryDirectory() as short:  # the path of a socket has little room
        settings = {"RAY_TMPDIR": short, "RAY_AUTH_TOKEN": secrets.token_hex(32)}
        settings["RAY_worker_niceness"] = "0"  # or a busy machine starves them
        ran = subprocess.run(
            [sys.executable, *map(str, arguments)],
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=600,
        )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


@needs_ray
def test_local_ray_stays_on_loopback_and_needs_no_files(folder):
    assert python("-c", LOCAL).splitlines() == [
        "True",
        "['127.0.0.1']",
        "False",
        "agent mine:bad raised ZeroDivisionError: division by zero",
        "False False",
    ]


@needs_ray
def test_two_nodes_give_the_numbers_of_one_process_even_if_one_dies():
    script = Path(__file__).parents[2] / "eval" / "benchmarks" / "two_nodes.py"
    assert json.loads(python(script, "--agent", "patient", "--deals", 20_000))["same"]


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
