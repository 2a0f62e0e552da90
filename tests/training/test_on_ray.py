"""A tournament, a killed sweep and RLlib. Ray is slow to start, so they share a local one."""

import json
import re
from pathlib import Path

import pytest

from evaluating import needs_ray, python_with_own_ray

pytestmark = [needs_ray, pytest.mark.slow]

RLLIB = Path(__file__).parents[2] / "training" / "scripts" / "rllib_ppo.py"
KILLED_AFTER_ONE_TRIAL = """
import os, signal
from kc_cli.main import main
from kc_training.sweeps.trial import TrialFolder

def write(folder, contents, write=TrialFolder.write):
    write(folder, contents)
    if "trial.json" in contents:
        os.kill(os.getpid(), signal.SIGKILL)

TrialFolder.write = write
main()
"""
SCRIPT = """
import json, os, pathlib, runpy, shutil, subprocess, sys
import ray, kc_agents, kc_env, kc_eval, kc_training

def stamps(trial):
    return {path.name: path.stat().st_mtime_ns for path in trial.iterdir()}

found = {}
with kc_eval.connect("local", cpus=1):
    found["nodes"] = [node["NodeManagerAddress"] for node in ray.nodes()]
    found["dashboard"] = "dashboard" in ray._private.worker._global_node.all_processes

    # The workers run elsewhere, so these relative paths mean nothing to them.
    os.mkdir("driver"), os.chdir("driver")
    shutil.copy(kc_agents.loading.names.weights_file("ppo"), "start.safetensors")
    code = "def first(view): return view.legal_moves()[0]\\ndef bad(view): return 1 / 0"
    pathlib.Path("mine.py").write_text(code)
    first, bad = kc_agents.load("mine:first"), kc_agents.load("mine:bad")
    os.remove("mine.py")
    agents = [first, "random", "heuristic"]
    here, there = (kc_eval.tournament(agents, deals=3, ray=where) for where in (None, "local"))
    found["same tournament"] = here == there
    try:
        kc_eval.evaluate(bad, deals=1, ray="local")
    except kc_env.AgentError as error:
        found["fault"] = str(error)

    pathlib.Path("mine.py").write_text(code)
    pathlib.Path("sweep.toml").write_text('''
        steps = 200
        init = "start.safetensors"
        ppo = { games = 16, rollout = 4 }
        opponents = { "mine:first" = 1 }
        evaluation = { deals = 2, opponents = ["mine:first"] }
        sweep = { seeds = 2, deals = 10 }
    ''')
    address = ray.get_runtime_context().gcs_address
    command = [sys.executable, "-c", sys.argv[2], "sweep", "sweep.toml", "--out=a"]
    killed = subprocess.run([*command, "--ray", address])
    scored = [path.parent for path in pathlib.Path("a").glob("*/trial.json")]
    before = stamps(scored[0])
    (setting,) = kc_training.sweep(out="a", resume=True).settings
    found["sweep"] = {
        "killed part-way": killed.returncode == -9 and len(scored) == 1,
        "untouched": stamps(scored[0]) == before,
        "status": setting.status,
        "agents": [kc_agents.load(trial).name for trial in setting.trials],
    }

    pathlib.Path("faulty.py").write_text(
        "import os\\ndef dies(view): os._exit(1)\\ndef raises(view): return 1 / 0"
    )
    rivals = ["random", "faulty:dies", "faulty:raises"]
    changes = {"sweep.opponents": [{name: 1} for name in rivals], "checkpoint_seconds": 0}
    settings = kc_training.sweep("sweep.toml", seeds=1, overrides=changes).settings
    found["failures"] = {setting.name: setting.trials[0].failure for setting in settings}

    runpy.run_path(sys.argv[1])["main"](4096, deals=200)
found["left over"] = ray.is_initialized() or "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER" in os.environ
print(json.dumps(found))
"""


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    return python_with_own_ray(
        "-c", SCRIPT, RLLIB, KILLED_AFTER_ONE_TRIAL, cwd=tmp_path_factory.mktemp("ray")
    )


@pytest.fixture
def found(output):
    return json.loads(output.splitlines()[-1])


def test_local_ray_stays_on_loopback_and_ends_with_its_block(found):
    assert (found["nodes"], found["dashboard"], found["left over"]) == (["127.0.0.1"], False, False)


def test_agents_play_and_fail_as_here_on_workers_that_lack_their_files(found):
    assert found["same tournament"]
    assert found["fault"] == "agent mine:bad raised ZeroDivisionError: division by zero"


def test_a_killed_sweep_resumes_on_workers_that_lack_its_files(found):
    assert found["sweep"] == {
        "killed part-way": True,
        "untouched": True,
        "status": "finished",
        "agents": ["s1-seed0", "s1-seed1"],
    }


def test_a_trial_that_raises_or_kills_its_worker_fails_alone(found):
    assert found["failures"]["s1"] is None
    assert "worker died" in found["failures"]["s2"]
    assert "faulty:raises raised ZeroDivisionError" in found["failures"]["s3"]


def test_rllib_learns_with_masks(output):
    before, after = map(float, re.findall(r"steps: ([\d.]+)% against heuristic", output))
    assert after > before + 15
