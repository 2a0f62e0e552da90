"""A sweep that is killed with SIGKILL and resumed, against the same sweep left alone.

    python benchmarks/killed_sweep.py [--steps 6000]

The kill comes when one trial has finished, others were stopped early, and one is part-way. It
prints its findings as JSON, and fails unless no file of a finished trial was written again, and
every weight and share is that of the undisturbed sweep.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from safetensors import safe_open

SWEEP = """
checkpoint_seconds = 0
network = { width = 16, depth = 1, move_width = 8 }
ppo = { games = 128, rollout = 4, learning_rate = 1e-3, warmup = 1 }
opponents = { heuristic = 1 }
evaluation = { deals = 50 }

[sweep]
seeds = 2
halve_at = [0.25]
deals = 500
ppo.entropy = [0.01, 0.1]
"""


def scores(trial: Path) -> list[dict[str, Any]]:
    path = trial / "trial.json"
    return list(json.loads(path.read_text())["scores"]) if path.exists() else []


def saved_steps(trial: Path) -> int:
    with safe_open(trial / "checkpoint.safetensors", "numpy") as file:
        return int(json.loads(file.metadata()["kings-corner"])["steps"])


def part_way(sweep: Path) -> list[Path]:
    """The trials that have passed the cut and not yet finished."""
    halves = [trial for trial in sweep.glob("s*-seed*") if len(scores(trial)) == 1]
    return [trial for trial in halves if saved_steps(trial) > scores(trial)[0]["steps"]]


def stamps(trial: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in trial.rglob("*") if path.is_file()}


def outcome(sweep: Path) -> dict[str, Any]:
    return {
        trial.name: (
            [(score["steps"], score["share"]) for score in scores(trial)],
            (trial / "latest.safetensors").read_bytes(),
        )
        for trial in sweep.glob("s*-seed*")
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=6000)
    steps = parser.parse_args().steps
    with tempfile.TemporaryDirectory() as scratch:
        file, killed, alone = (Path(scratch, name) for name in ("sweep.toml", "killed", "alone"))
        file.write_text(SWEEP)
        kc = [sys.executable, "-m", "kc_cli", "sweep", str(file), f"--steps={steps}", "--workers=1"]
        with subprocess.Popen([*kc, f"--out={killed}"], stdout=sys.stderr) as process:
            try:
                while not (
                    any(len(scores(t)) == 2 for t in killed.glob("s*-*")) and part_way(killed)
                ):
                    if process.poll() is not None:
                        sys.exit("the sweep ended before it could be killed")
                    time.sleep(0.05)
            finally:
                process.kill()
        unfinished = {trial.name: saved_steps(trial) for trial in part_way(killed)}
        finished = {t: stamps(t) for t in killed.glob("s*-seed*") if t.name not in unfinished}
        subprocess.run([*kc, f"--out={killed}", "--resume"], stdout=sys.stderr, check=True)
        subprocess.run([*kc, f"--out={alone}"], stdout=sys.stderr, check=True)
        repeated = [trial.name for trial, before in finished.items() if stamps(trial) != before]
        same = outcome(killed) == outcome(alone)
    report = {
        "exit_status": process.returncode,
        "finished_before_the_kill": sorted(trial.name for trial in finished),
        "steps_saved_of_the_unfinished": unfinished,
        "repeated": repeated,
        "same_as_undisturbed": same,
    }
    print(json.dumps(report, indent=2))
    sys.exit(bool(repeated) or not (same and unfinished))


if __name__ == "__main__":
    main()
