"""A killed sweep and the RLlib script. Ray is slow to start, so they share one, in a subprocess."""

import json
import os
import re
import secrets
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="needs the ray extra")

SCRIPT = """
import json, os, pathlib, runpy, shutil, subprocess, sys, time
import ray, kc_agents, kc_eval, kc_training

def stamps():
    return {path.name: path.stat().st_mtime_ns for path in pathlib.Path("a/s1-seed0").iterdir()}

with kc_eval.connect("local", cpus=1):
    # The workers run elsewhere, so these relative paths mean nothing to them.
    os.mkdir("driver"), os.chdir("driver")
    shutil.copy(kc_agents.loading.weights_file("ppo"), "start.safetensors")
    pathlib.Path("mine.py").write_text("def first(view): return view.legal_moves()[0]")
    pathlib.Path("sweep.toml").write_text('''
        steps = 200
        init = "start.safetensors"
        ppo = { games = 16, rollout = 4 }
        opponents = { "mine:first" = 1 }
        evaluation = { deals = 2, opponents = ["mine:first"] }
        sweep = { seeds = 2, deals = 10 }
    ''')
    address = ray.get_runtime_context().gcs_address
    command = [sys.executable, "-m", "kc_cli", "sweep", "sweep.toml", "--out=a", "--ray", address]
    with subprocess.Popen(command) as killed:
        while killed.poll() is None and not os.path.exists("a/s1-seed0/trial.json"):
            time.sleep(0.01)
        killed.kill()
    before, unfinished = stamps(), not os.path.exists("a/s1-seed1/trial.json")
    (setting,) = kc_training.sweep(out="a", resume=True).settings
    print(json.dumps({
        "killed part-way": killed.returncode != 0 and unfinished,
        "untouched": stamps() == before,
        "status": setting.status,
        "agents": [kc_agents.load(trial).name for trial in setting.trials],
    }))
    runpy.run_path(sys.argv[1])["main"](4096, deals=200)
"""


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ray")
    with tempfile.TemporaryDirectory() as short:  # the path of a socket has little room
        settings = {"RAY_TMPDIR": short, "RAY_AUTH_TOKEN": secrets.token_hex(32), "HOME": short}
        ran = subprocess.run(
            [sys.executable, "-c", SCRIPT, ROOT / "training" / "scripts" / "rllib_ppo.py"],
            cwd=folder,
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=900,
        )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def test_a_killed_sweep_resumes_on_workers_that_lack_its_files(output):
    assert json.loads(output.splitlines()[0]) == {
        "killed part-way": True,
        "untouched": True,
        "status": "finished",
        "agents": ["s1-seed0", "s1-seed1"],
    }


def test_rllib_learns_with_masks(output):
    before, after = map(float, re.findall(r"steps: ([\d.]+)% against heuristic", output))
    assert after > before + 15
