"""Sweeps with their workers' part played in this process. test_on_ray.py runs them on Ray."""

import csv
import json
import re
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import kc_agents
import kc_training
from evaluating import write_weights
from kc_cli.main import main
from kc_env import FormatError, OptionError
from kc_env.core import files
from kc_eval.comparing.seeds import mean_and_interval
from kc_eval.reports import groups
from kc_training.sweeps import reports, sweeping, trial

FIXTURES = Path(__file__).parents[1] / "fixtures"
SAMPLE = FIXTURES / "sweep-v1.toml"


class Crash(BaseException):
    pass


class Workers:
    """Trains for real, or gives each trial the share that `shares` holds for its setting."""

    def __init__(self):
        self.log, self.shares, self.broken, self.crash_in = [], None, set(), None

    @contextmanager
    def started(self, agents, *_):
        self.agents = agents
        yield lambda jobs: ((folder, self.run(folder, job)) for folder, job in jobs.items())

    def run(self, folder, job):
        name, is_done = folder.path.name, bool(self.shares)
        if name in self.broken:
            return "it broke"
        self.log.append((name, job.round))
        if self.shares:
            share = self.shares[name.split("-")[0]][job.recipe.seed - 1]
            folder.add_score(trial.Score(share, 1, 1.0, share))
        while not is_done:
            sent, is_done = trial.train_to_checkpoint(job, folder.read(), self.agents, 1, "cpu")
            folder.write(sent)
            if self.crash_in == (name, job.round):
                raise Crash
        return None


@pytest.fixture
def workers(monkeypatch, tmp_path, request):
    monkeypatch.chdir(tmp_path)
    workers = Workers()
    if "reports" not in request.node.name:  # drawing takes longer than the rest of a scripted sweep
        monkeypatch.setattr(groups, "figure", lambda *_: b"")
    monkeypatch.setattr(sweeping, "on_ray", workers.started)
    return workers


@pytest.fixture
def scripted(workers):
    workers.shares = {"s1": (0.9, 0.1), "s2": (0.6, 0.62), "s3": (0.2, 0.3), "s4": (0.7, 0.8)}
    return workers


@pytest.fixture
def kc(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["kc", "sweep", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


@pytest.mark.slow
def test_a_crashed_sweep_goes_on_from_its_checkpoints_to_the_same_weights(workers):
    small = {"ppo.learning_rate": 1e-3, "network.width": 8, "sweep.deals": 20}
    options = {"steps": 3000, "seeds": 2, "progress": False}
    whole = kc_training.sweep(SAMPLE, out="whole", overrides=small, **options)
    workers.crash_in = "s1-seed1", 1
    with pytest.raises(Crash):
        kc_training.sweep(SAMPLE, out="cut", overrides=small | {"checkpoint_seconds": 0}, **options)
    assert len(trial.TrialFolder(Path("cut/s1-seed1")).scores()) == 1
    workers.crash_in, workers.log = None, []
    resumed = kc_training.sweep(out="cut", resume=True, progress=False)
    assert workers.log == [("s1-seed1", 1)]
    for one, other in zip(whole.settings[0].trials, resumed.settings[0].trials, strict=True):
        assert (one.share, one.steps) == (other.share, other.steps)
        weights, others = (kc_agents.load(each).network.tensors for each in (one, other))
        assert all((weights[name] == others[name]).all() for name in weights)


@pytest.mark.parametrize("game", ["cross", "solitaire"])
def test_a_trial_keeps_the_shape_of_its_init_from_round_to_round(workers, game):
    init = write_weights(Path("start.safetensors").resolve(), game)
    small = {"ppo": {"games": 16, "rollout": 4}, "evaluation": {"deals": 2}}
    recipe = kc_training.Recipe(game=game, steps=128, init=str(init), **small)
    overrides = {"sweep.halve_at": 0.5, "sweep.deals": 2}
    (setting,) = kc_training.sweep(recipe, seeds=1, overrides=overrides, progress=False).settings
    shapes = {kc_agents.load(agent, game).network.shape for agent in (init, *setting.trials)}
    assert (setting.status, len(shapes)) == ("finished", 1)
    assert setting.trials[0].steps >= 128


def test_a_score_is_written_after_the_logs_and_those_after_the_checkpoint(tmp_path, monkeypatch):
    order = []
    monkeypatch.setattr(files, "write_whole", lambda path, _: order.append(path.name))
    names = ["trial.json", "progress.csv", "checkpoint.safetensors", "best.safetensors"]
    trial.TrialFolder(tmp_path).write(dict.fromkeys(names, b""))
    assert order == names[::-1]


def test_halving_goes_by_the_mean_and_stops_all_of_a_settings_seeds(scripted):
    result = kc_training.sweep(SAMPLE, overrides={"sweep.halve_at": [0.25, 0.5]}, progress=False)
    assert [(s.name, s.status, s.budget, round(s.share, 2)) for s in result.settings] == [
        ("s4", "finished", 1.0, 0.75),
        ("s2", "stopped", 0.5, 0.61),
        ("s1", "stopped", 0.25, 0.5),
        ("s3", "stopped", 0.25, 0.25),
    ]
    assert len(scripted.log) == 8 + 4 + 2


def test_a_tie_stops_nobody(scripted):
    scripted.shares |= {"s1": scripted.shares["s2"]}
    result = kc_training.sweep(SAMPLE, progress=False)
    assert [setting.name for setting in result.settings if setting.status == "stopped"] == ["s3"]


@pytest.mark.parametrize("cut", [pytest.param(0.05, marks=pytest.mark.slow), 0.25])
def test_a_cut_compares_what_the_policies_have_learned(workers, cut):
    small = {"ppo": {"games": 32, "rollout": 4}, "evaluation": {"deals": 10}}
    recipe = kc_training.Recipe(steps=1000, init="ppo-v1", **small)
    overrides = {"sweep.halve_at": cut, "sweep.deals": 30, "sweep.ppo.learning_rate": [0.5, 1e-3]}
    kept, stopped = kc_training.sweep(recipe, seeds=1, overrides=overrides, progress=False).settings
    assert (kept.values, stopped.status) == ({"ppo.learning_rate": 1e-3}, "stopped")


def test_a_sweep_keeps_the_opponent_and_init_that_it_began_with(workers):
    began = {name: kc_agents.load(write_weights(Path(name))).sha256 for name in ("start", "rival")}
    small = {"ppo": {"games": 16, "rollout": 4}, "evaluation": {"deals": 2, "opponents": "rival"}}
    recipe = kc_training.Recipe(steps=1, init="start", **small)
    workers.broken = {"s1-seed0"}
    kc_training.sweep(recipe, out="a", seeds=1, overrides={"sweep.deals": 2}, progress=False)
    write_weights(Path("rival"), seed=1)
    Path("start").unlink()
    workers.broken = set()
    result = kc_training.sweep(out="a", resume=True, progress=False)
    assert result.settings[0].status == "finished"
    assert result.sha256 == {name: agent.sha256 for name, agent in workers.agents.items()} == began
    assert kc_training.train(out="a/s1-seed0", resume=True, steps=100).steps >= 100


def test_a_report_that_cannot_be_written_does_not_cost_the_result(scripted, kc):
    kc(SAMPLE, "--out=a")
    Path("a/results.csv").unlink()
    Path("a/results.csv").mkdir()
    status, out, err = kc("--out=a", "--resume")
    assert (status, "75.00%" in out, "results.csv" in err) == (0, True, True)


def test_the_interval_is_students():
    assert mean_and_interval([0.5, 0.52, 0.54]) == pytest.approx((0.52, 0.47032, 0.56968), abs=1e-5)
    assert mean_and_interval([0.1, 0.9]) == (0.5, 0, 1)
    assert mean_and_interval([0.4]) == (0.4, None, None)


def test_a_failed_trial_ends_only_its_setting_and_is_tried_again(scripted, kc):
    scripted.broken = {"s4-seed2"}
    status, out, err = kc(SAMPLE, "--out", "a", "--json")
    assert (status, err.splitlines()[-1]) == (1, f"kc: {Path('a/s4-seed2')} failed: it broke")
    settings = json.loads(out)["settings"]
    assert [s["status"] for s in settings] == ["finished", "finished", "stopped", "failed"]
    assert settings[-1]["share"] is None
    scripted.broken, scripted.log = set(), []
    status, out, _ = kc(SAMPLE, "--out", "a", "--resume")
    assert (status, scripted.log) == (0, [("s4-seed2", 0), ("s4-seed1", 1), ("s4-seed2", 1)])
    assert "75.00%" in out and "48.29% to 73.71%" in out and "stopped at 50%" in out
    assert re.search(r"s4 - s2 +\+14\.00 .* paired", out)


def test_the_reports_agree_and_keep_text_as_text(scripted, kc):
    name = "=$x^$[red]"
    shutil.copy(kc_agents.loading.names.weights_file("ppo"), name)
    flags = ["--set=ppo.learning_rate=0.1", "--set=network.width=8", "--out=a"]
    status, out, _ = kc(SAMPLE, *flags, f'--set=sweep.init=["{name}"]')
    assert status == 0 and name in out
    (setting,) = json.loads(Path("a/results.json").read_text())["settings"]
    (row,) = csv.DictReader(Path("a/results.csv").read_text().splitlines())
    assert (row["init"], float(row["share"])) == (f"'{name}", setting["share"])
    assert Path("a/results.png").read_bytes().startswith(b"\x89PNG")


def test_a_version_1_folder_shows_its_results_without_ray(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    shutil.copytree(FIXTURES / "sweep-folder-v1", tmp_path / "a")
    result = kc_training.sweep(out=tmp_path / "a", resume=True, progress=False)
    assert reports.tables(result)[0].rows[0] == [
        *("s1", "1e-06", "8", "93.50%", "87.15% to 99.85%", "finished")
    ]
    document = json.loads((tmp_path / "a/results.json").read_text())
    setting = document["settings"][0]
    assert [" ".join(part) for part in (document, setting, setting["trials"][0])] == [
        "format version release path game opponent deals settings sha256 differences",
        "name values status budget share low high trials",
        "path seed share steps minutes failure",
    ]
    (tmp_path / "a/s1-seed1/trial.json").write_text(
        '{"format": "kings-corner-trial", "version": 1}'
    )
    with pytest.raises(FormatError, match=r"s1-seed1.trial.json is damaged"):
        kc_training.sweep(out=tmp_path / "a", resume=True, progress=False)


def test_no_cut_compares_ppo_settings_during_the_solitaires_warm_start(tmp_path):
    changes = {"sweep.halve_at": [0.25], "sweep.ppo.learning_rate": [0.5, 0.001]}
    with pytest.raises(OptionError, match="before PPO has begun"):
        kc_training.sweep("solitaire", out=tmp_path / "a", minutes=1, overrides=changes)
    assert not (tmp_path / "a").exists()


def test_a_folder_is_never_overwritten_nor_resumed_with_other_values(scripted):
    kc_training.sweep(SAMPLE, out="a", progress=False)
    scripted.log = []
    with pytest.raises(OptionError, match="already holds"):
        kc_training.sweep(SAMPLE, out="a")
    with pytest.raises(OptionError, match="not an empty folder"):
        kc_training.sweep(SAMPLE, out="a/s1-seed1")
    with pytest.raises(OptionError, match=r"another value for 'sweep.seeds'"):
        kc_training.sweep(SAMPLE, out="a", resume=True, seeds=5)
    with (
        sweeping.SweepFolder(Path("a")).held(),
        pytest.raises(OptionError, match="another process"),
    ):
        kc_training.sweep(out="a", resume=True)
    assert scripted.log == []


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], 'pip install "kings-corner-rl[ray]"'),
        (["--set=sweep.ppo.clp=[0.1]"], "did you mean clip"),
        (["--set=sweep.rules.players=[2,3]"], "halve_at needs settings that can be compared"),
        (["--set=opponents.heuristc=1"], "did you mean heuristic"),
        (["--set=init=missing", "--set=network.width=8"], "init must be"),
        (["--ray=ray://127.0.0.1:10001"], "cannot use ray://"),
        (["--out="], "out must be a name or a path"),
        (["--out=~nobody-at-all/a", "--resume"], "no sweep to resume"),
        (["--gpus=2"], "gpus must be"),
        (["--workers=0"], "workers must be"),
        (["--resume"], "no sweep to resume"),
    ],
)
def test_a_refusal_comes_before_any_file(kc, monkeypatch, flags, cause):
    monkeypatch.setitem(sys.modules, "ray", None)
    status, out, err = kc(SAMPLE, "--out=a", *flags)
    assert (status, out, Path("a").exists()) == (2, "", False)
    assert cause in err
