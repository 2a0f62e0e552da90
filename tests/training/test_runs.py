import errno
import io
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from rich.console import Console
from sb3_contrib import MaskablePPO

import kc_agents
import kc_training
import remembering
from kc_agents.policy.weights import load_network, read_tensors
from kc_cli.main import app
from kc_env import AgentError, CrossGame, FormatError, OptionError
from kc_training.learner.lineups import load_agents
from kc_training.recipes.recipe import pinned
from kc_training.runs import checkpoint, signals, training
from kc_training.runs.console import progress_bar
from kc_training.runs.folder import RunFolder
from kc_training.runs.resuming import recipe_to_resume
from kc_training.runs.roster import Roster
from training_runs import After, rows, same_weights


@pytest.fixture(autouse=True)
def usual_signals():
    """A shell's `&` and `nohup` have the tests' own process ignore these."""
    usual = {signal.SIGINT: signal.default_int_handler, signal.SIGHUP: signal.SIG_DFL}
    inherited = {number: signal.signal(number, handler) for number, handler in usual.items()}
    yield
    for number, handler in inherited.items():
        signal.signal(number, handler)


def test_a_run_folder_holds_the_run_and_loads_as_an_agent(train, curves):
    curves()
    run = train(overrides={"evaluation.every": 300})
    assert {path.name for path in run.path.iterdir()} >= {
        *("recipe.toml", "checkpoint.safetensors", "best.safetensors", "latest.safetensors"),
        *("progress.csv", "evaluations.csv", "curves.png", "tensorboard"),
    }
    assert run.steps >= 600
    assert not run.interrupted
    scores = {(row["opponent"], row["players"]) for row in rows(run.path / "evaluations.csv")}
    assert scores == {(name, size) for name in ("heuristic", "best") for size in "234"}
    assert float(rows(run.path / "progress.csv")[-1]["train/entropy"]) > 0
    game = CrossGame(players=3, seed=1)
    assert kc_agents.load(run).choose(game.view()) in game.legal_moves()


@pytest.mark.parametrize(
    ("number", "steps", "calls"),
    # The long one passes the first change of the optimiser's basis, and several snapshots.
    [(signal.SIGINT, 2000, 38), (signal.SIGTERM, 600, 8), (signal.SIGHUP, 600, 2)],
)
def test_a_stopped_and_resumed_run_ends_as_one_left_alone(train, whole, number, steps, calls):
    whole = whole if steps == 600 else train("whole", steps=steps)
    stopped = train(
        "parts", steps=steps, callback=After(calls, lambda: signal.raise_signal(number))
    )
    assert stopped.interrupted
    assert 0 < stopped.steps < steps
    assert not same_weights(whole, stopped)
    resumed = train("parts", recipe=None, steps=None, resume=True)
    assert resumed.steps == whole.steps
    assert same_weights(whole, resumed)
    logged = [int(row["time/total_timesteps"]) for row in rows(resumed.path / "progress.csv")]
    assert logged == sorted(logged)


@pytest.mark.parametrize("flags", [[], ["--device", "cpu", "--threads", "1"]])
def test_a_stopped_run_prints_the_command_that_goes_on_as_it_began(
    flags, tiny_flags, tmp_path, monkeypatch, capsys
):
    stop = After(2, lambda: signal.raise_signal(signal.SIGINT))
    monkeypatch.setattr(kc_training, "train", partial(kc_training.train, callback=stop))
    out = ["--out", str(tmp_path / "my run")]
    assert app(["train", "--steps=2000", *out, *flags, *tiny_flags], standalone_mode=False) == 130
    command = capsys.readouterr().err.rpartition("Go on with ")[2]
    assert "'" not in command  # cmd.exe would keep single quotes
    assert shlex.split(command) == ["kc", "train", "--resume", *out, *flags]


def test_a_quick_repeat_of_the_signal_is_ignored_and_a_later_one_stops_at_once(train, monkeypatch):
    def twice():
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)

    assert train("echo", callback=After(2, twice)).interrupted
    monkeypatch.setattr(signals, "_REPEAT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train("later", callback=After(2, twice))


KILLED_IN_MID_WRITE = """
import itertools, os, signal
from kc_cli.main import main

writes = itertools.count()
os.fsync = lambda _: next(writes) < 14 or os.kill(os.getpid(), signal.SIGKILL)
main()
"""


@pytest.mark.slow
def test_kill_9_leaves_a_checkpoint_that_resumes_exactly(train, tiny_flags, tmp_path):
    out = tmp_path / "killed"
    command = [sys.executable, "-c", KILLED_IN_MID_WRITE, "train", "--recipe=selfplay"]
    flags = ["--steps=2500", "--threads=1", "--device=cpu", "--set=checkpoint_seconds=0"]
    killed = subprocess.run([*command, f"--out={out}", *flags, *tiny_flags])
    assert killed.returncode == -signal.SIGKILL
    assert (out / "checkpoint.safetensors").exists()
    assert list(out.glob(".*.tmp"))
    resumed = train("killed", recipe=None, steps=None, resume=True)
    assert same_weights(resumed, train("whole", steps=2500))


@pytest.mark.slow
def test_a_run_goes_on_when_nobody_reads_its_output(tiny_flags, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "kc_cli", "train", "--steps=600", f"--out={tmp_path / 'run'}"]
    done = subprocess.run([*command, *tiny_flags], stdout=writer, stderr=writer)
    os.close(writer)
    assert int(rows(tmp_path / "run" / "evaluations.csv")[-1]["steps"]) >= 600
    assert done.returncode == 0


def test_a_full_disk_keeps_the_last_checkpoint(train, whole, tmp_path, monkeypatch):
    def no_space(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    fill = After(15, lambda: monkeypatch.setattr(os, "fsync", no_space))
    with pytest.raises(FormatError, match="No space left"):
        train(overrides={"checkpoint_seconds": 0}, callback=fill)
    monkeypatch.undo()
    assert not list((tmp_path / "run").glob("*.tmp"))
    assert same_weights(train(recipe=None, steps=None, resume=True), whole)


def test_an_opponent_sees_the_true_history_after_a_resume(train, tmp_path):
    (tmp_path / "recaller.py").write_text(
        "def choose(view):\n"
        "    played = {move.card for _, move in view.history} - {None}\n"
        "    assert played <= {card for pile in view.piles.values() for card in pile}\n"
        "    return view.legal_moves()[sum(move.code for _, move in view.history) % 2 - 1]\n"
    )
    overrides = {"opponents": {f"{tmp_path / 'recaller.py'}:choose": 1}}
    whole = train("whole", "quick", 900, overrides)
    train("parts", "quick", 900, overrides, callback=After(8, partial(signal.raise_signal, 2)))
    assert same_weights(whole, train("parts", None, None, resume=True))


def test_an_opponent_has_its_memory_back_after_a_resume(train, monkeypatch):
    overrides = {"opponents": {f"{remembering.__file__}:Elephant": 1}, "match": {"0": 1, "9": 1}}
    with monkeypatch.context() as patch:  # until then it is carried, and never made again
        patch.delattr("kc_env.MemoryAgent._replay")
        whole = train("whole", "quick", 900, overrides)
    train("parts", "quick", 900, overrides, callback=After(8, partial(signal.raise_signal, 2)))
    assert same_weights(whole, train("parts", None, None, resume=True))


def test_a_run_is_never_overwritten(train, tmp_path):
    run = train(steps=100)
    before = {path: path.read_bytes() for path in run.path.glob("*.*")}
    with pytest.raises(OptionError, match="already holds a run"):
        train(steps=100)
    with pytest.raises(OptionError, match="has seed = 0, not 1"):
        train(steps=100, seed=1, resume=True)
    with pytest.raises(OptionError, match=r"has ppo\.clip = 0\.2, not 0\.3"):
        train(steps=100, overrides={"ppo.clip": 0.3}, resume=True)
    with RunFolder(run.path).held(), pytest.raises(OptionError, match="another process"):
        train(steps=500, resume=True)
    assert {path: path.read_bytes() for path in run.path.glob("*.*")} == before
    with pytest.raises(OptionError, match="not an empty folder"):
        kc_training.train(out=tmp_path)
    assert train(steps=500, resume=True).steps >= 500
    (run.path / "checkpoint.safetensors").unlink()
    with pytest.raises(OptionError, match="has lost its checkpoint"):
        train(steps=900, resume=True)


def test_runs_that_start_at_once_get_a_folder_each(tmp_path, monkeypatch):
    def named_and_then_taken(recipe):
        monkeypatch.setattr(training, "new_folder", new_folder)
        (path := new_folder(recipe)).mkdir(parents=True)  # by the other process
        return path

    new_folder = training.new_folder
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(training, "new_folder", named_and_then_taken)
    run = kc_training.train(steps=1, overrides={"ppo.games": 8, "evaluation.deals": 2}, threads=1)
    assert sorted(path == run.path for path in Path("runs").iterdir()) == [False, True]


def test_resuming_a_finished_run_says_so_and_changes_nothing(train, capsys):
    run = train(steps=100, progress=True)
    assert f"Training on cpu in {run.path}" in capsys.readouterr().err
    kept = [*run.path.glob("*.csv"), run.path / "latest.safetensors", run.path / "recipe.toml"]
    before = [path.read_bytes() for path in kept]
    assert train(steps=100, resume=True, progress=True).steps == run.steps
    assert "has spent its budget" in capsys.readouterr().err
    assert [path.read_bytes() for path in kept] == before


def test_the_same_command_resumes_though_it_would_not_fit_a_gpu(tmp_path):
    (tmp_path / "r.toml").write_text(
        "steps = 1\nppo.games = 2\nevaluation.deals = 2\ncuda.ppo.games = 262144"
    )
    options = {"out": tmp_path / "run", "overrides": {"ppo.rollout": 17}, "device": "cpu"}
    run = kc_training.train(tmp_path / "r.toml", **options)
    assert kc_training.train(tmp_path / "r.toml", resume=True, **options).steps == run.steps


def test_a_recipe_edited_to_other_opponents_does_not_resume(train):
    run = train(recipe="quick", steps=100, overrides={"opponents": {"ppo": 1}})
    recipe = run.path / "recipe.toml"
    recipe.write_text(recipe.read_text().replace("ppo = 1", "self = 1"))
    with pytest.raises(FormatError, match="its opponents differ"):
        train(recipe=None, resume=True)


def test_a_run_that_diverges_keeps_its_last_sound_checkpoint(train, whole):
    ruin = After(8, lambda: ruin.model.policy.critic.layers["trunk"].bias.data.fill_(np.nan))
    with pytest.raises(OptionError, match="diverged"):
        train(overrides={"checkpoint_seconds": 0}, callback=ruin)
    assert same_weights(train(recipe=None, steps=None, resume=True), whole)


def test_a_run_whose_checkpoint_could_not_be_read_is_refused(train, monkeypatch):
    monkeypatch.setattr(checkpoint, "MAX_BYTES", 100_000)
    with pytest.raises(OptionError, match="checkpoint would take"):
        train()


@pytest.mark.parametrize(
    ("name", "cause"),
    [("x" * 300, "name too long"), ("caf\udce9", "UTF-8"), ("a\0b", "UTF-8"), ("", "out must be")],
)
def test_an_impossible_folder_is_named(name, cause):
    with pytest.raises((OptionError, FormatError), match=cause):
        kc_training.train(out=name)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"device": "tpu"}, OptionError, "'auto', 'cpu', 'cuda'"),
        ({"init": "heuristic"}, OptionError, "heuristic has no weights"),
        ({"init": "runs/typo"}, OptionError, "there is no file or folder 'runs/typo'"),
        (
            {"init": "ppo-v1", "overrides": {"network.init_shape": "grow"}},
            OptionError,
            "16, but init has 256",
        ),
        ({"overrides": {"opponents.heuristc": 1}}, AgentError, "did you mean heuristic"),
        ({"overrides": {"opponents.heuristc": 0}}, AgentError, "did you mean heuristic"),
        ({"overrides": {"opponents.snapshot": 1}}, AgentError, "did you mean snapshots"),
        ({"init": ""}, OptionError, "init must be a name or a path"),
        ({"recipe": "x" * 300}, OptionError, "there is no recipe"),
        ({"recipe": {"steps": 1}}, OptionError, "a recipe must be"),
        ({"callback": 3}, OptionError, "a callback must be"),
        ({"game": "solitaire"}, OptionError, "for the cross game"),
        ({"resume": True}, OptionError, "no run to resume"),
    ],
)
def test_a_refused_run_leaves_no_folder(train, tmp_path, options, error, cause):
    with pytest.raises(error, match=cause):
        train(**options)
    assert not (tmp_path / "run").exists()


def test_a_damaged_checkpoint_is_named(train):
    run = train(recipe="quick", steps=100)
    file = run.path / "checkpoint.safetensors"
    file.write_bytes(file.read_bytes()[:5000])
    with pytest.raises(FormatError, match=r"checkpoint\.safetensors is cut short"):
        train(recipe="quick", steps=500, resume=True)


def is_shipped(network):
    shipped = kc_agents.load("ppo-v1").network.tensors
    return all(np.array_equal(network.tensors[name], shipped[name]) for name in shipped)


def test_init_keeps_the_weights_while_the_critic_warms_up(train):
    kept = []

    def note(locals_, _):
        kept.append(is_shipped(locals_["self"].policy.actor.export()))
        return True

    train(recipe="quick", init="ppo-v1", steps=1500, callback=note)
    assert kept[:13] == [True] * 12 + [False]  # the warm-up is the first rollout's six updates


@pytest.mark.parametrize("budget", [{"steps": 1}, {"steps": 600}, {"steps": None, "minutes": 1e-6}])
def test_the_policy_learns_however_short_the_budget(train, budget):
    run = train(recipe="quick", init="ppo-v1", overrides={"ppo.critic_warmup": 200}, **budget)
    assert not is_shipped(load_network(run.path / "latest.safetensors"))


def test_a_shortened_warm_up_resumes_exactly(train):
    options = {"recipe": "quick", "init": "ppo-v1", "overrides": {"ppo.critic_warmup": 200}}
    train("parts", callback=After(8, partial(signal.raise_signal, 2)), **options)
    assert same_weights(train("whole", **options), train("parts", None, None, resume=True))


@pytest.mark.parametrize("chooser", ["heuristic", "best"])
def test_weights_that_only_tie_with_the_starting_ones_do_not_become_the_best(train, chooser):
    same_moves = {"ppo.learning_rate": 1e-7, "evaluation.opponents": [chooser]}
    run = train(recipe="quick", init="ppo-v1", overrides=same_moves)
    assert len({row["share"] for row in rows(run.path / "evaluations.csv")}) == 1
    assert not is_shipped(load_network(run.path / "latest.safetensors"))
    assert is_shipped(kc_agents.load(run).network)


def test_among_trained_weights_a_tie_goes_to_the_later(train, capsys):
    run = train(recipe="quick", overrides={"ppo.learning_rate": 1e-9}, progress=True)
    assert capsys.readouterr().err.count("random weights, which never become the best") == 1
    assert len({row["share"] for row in rows(run.path / "evaluations.csv")}) == 1
    assert kc_agents.load(run).sha256 == kc_agents.load(run.path / "latest.safetensors").sha256


@pytest.mark.parametrize(
    "change",
    [{"match": 5}, {"rules.plays": "forced"}, {"network.width": 24, "network.init_shape": "grow"}],
)
def test_a_checkpoint_starts_a_run_whose_network_must_grow(train, change):
    checkpoint = train("first", "quick", 1).path / "checkpoint.safetensors"
    assert train("second", "quick", 1, change, init=checkpoint).steps > 0


def test_a_zip_is_refused_as_init_for_what_it_is(train, tmp_path):
    MaskablePPO("MlpPolicy", gym.make("KingsCorner-v0")).save(tmp_path / "stock.zip")
    with pytest.raises(OptionError, match="is a Stable-Baselines3 zip"):
        train(init=tmp_path / "stock.zip")


def test_the_starting_weights_stay_the_best_until_they_are_beaten(train, capsys):
    ruinous = {"ppo.learning_rate": 0.5, "ppo.critic_warmup": 0, "evaluation.deals": 30}
    run = train(recipe="quick", init="ppo-v1", overrides=ruinous, progress=True)
    assert "No trained weights beat those that the run began with" in capsys.readouterr().err
    shares = [float(row["share"]) for row in rows(run.path / "evaluations.csv")]
    assert shares[0] > max(shares[1:])
    best, start = kc_agents.load(run).network, kc_agents.load("ppo-v1").network
    assert all(np.array_equal(best.tensors[name], t) for name, t in start.tensors.items())


def test_init_alone_refines_by_self_play_on_the_games_that_it_knows(tmp_path):
    small = {"ppo.games": 32, "evaluation.deals": 2}
    run = kc_training.train(init="ppo-v1", out=tmp_path / "run", steps=1, overrides=small)
    recipe, made_by = (kc_training.Recipe.load(r) for r in (run.path / "recipe.toml", "selfplay"))
    assert recipe.rules == made_by.rules
    assert recipe.opponents["self"] > 0.5
    assert recipe.ppo.learning_rate < made_by.ppo.learning_rate / 10
    assert recipe.evaluation.opponents[-1] == "best"


def test_a_short_run_is_evaluated_often_enough_for_a_curve(train):
    run = train(recipe="quick", steps=2000)
    steps = [int(row["steps"]) for row in rows(run.path / "evaluations.csv")]
    assert (steps[0], steps[-1]) == (0, run.steps)
    assert len(set(steps)) == len(steps) >= 5


def test_init_takes_what_train_returns(train):
    first = train("first", "quick", steps=1)
    began = After(1, lambda: vars(began).update(network=began.model.policy.actor.export()))
    train("second", "quick", init=first, steps=1, callback=began)
    np.testing.assert_equal(began.network.tensors, kc_agents.load(first).network.tensors)


def test_exploit_takes_a_stock_zip_and_plays_by_the_rules_that_it_trained_under(tmp_path):
    MaskablePPO("MlpPolicy", gym.make("KingsCorner-v0")).save(tmp_path / "stock.zip")
    overrides = {"ppo.games": 8, "evaluation.deals": 2, "rules.players": 3}
    result = kc_training.exploit(
        tmp_path / "stock.zip", out=tmp_path / "x", steps=1, deals=2, overrides=overrides
    )
    assert result.evaluation.rules.seats == 3


def test_exploit_never_reports_less_than_an_even_share(tiny_flags, tmp_path, capsys):
    command = ["exploit", "patient", "--steps=1", "--deals=20", f"--out={tmp_path / 'x'}"]
    app([*command, *tiny_flags, "--json"], standalone_mode=False)
    result = json.loads(capsys.readouterr().out)
    assert (result["share"], result["found"]) == (0.5, False)
    assert result["trained_share"] < 0.4
    app([*command, *tiny_flags, "--resume"], standalone_mode=False)
    assert "no weakness was found in patient" in capsys.readouterr().out


def test_exploit_gives_the_trained_networks_share_when_its_start_stays_the_best(tmp_path):
    ruinous = {"ppo.games": 32, "ppo.learning_rate": 0.5, "ppo.warmup": 0, "evaluation.deals": 20}
    result = kc_training.exploit(
        "ppo-v1", out=tmp_path / "x", steps=1, deals=20, overrides=ruinous, threads=1
    )
    assert (result.evaluation.share, result.found) == (0.5, False)
    assert result.trained.share < 0.4
    assert result.trained.agent.sha256 == kc_agents.load(tmp_path / "x/latest.safetensors").sha256


def test_exploit_reports_a_share_and_its_budget(tiny_flags, tmp_path, capsys):
    flags = ["--steps=500", "--deals=20", "--players=3", f"--out={tmp_path / 'x'}", "--json"]
    app(["exploit", "ppo", *flags, *tiny_flags], standalone_mode=False)
    result = json.loads(capsys.readouterr().out)
    assert result["games"] == 60
    assert result["steps"] >= 500
    assert result["low"] <= 1 / 3 <= result["share"]  # it has barely moved from the agent itself
    assert result["opponents"][0]["sha256"] == kc_agents.load("ppo").sha256
    assert kc_training.Recipe.load(tmp_path / "x" / "recipe.toml").init == "ppo"


@pytest.mark.parametrize("fixture", ["run-v1", "run-v2"])
def test_an_earlier_releases_run_folder_still_resumes(tmp_path, fixture):
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / fixture, tmp_path / "run")
    before = rows(tmp_path / "run" / "evaluations.csv")
    assert kc_agents.load(tmp_path / "run").game == "cross"
    run = kc_training.train(out=tmp_path / "run", resume=True, steps=900, progress=False)
    after = rows(run.path / "evaluations.csv")
    assert after[: len(before)] == before
    assert int(after[-1]["steps"]) == run.steps >= 900


@pytest.mark.parametrize("name", ["ppo", "sharp", "medium", "expert", "expert:count=2"])
def test_a_run_keeps_its_opponents_when_a_newer_network_ships(tmp_path, name):
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "run-v1", tmp_path / "run")
    saved = recipe_to_resume(RunFolder(tmp_path / "run"), None, {})
    new = pinned(kc_training.Recipe.load("quick"))
    for recipe, network in (saved, "ppo-v1"), (new, "ppo-v2"):
        recipe = recipe.override({"opponents": {name: 1}, "init": "ppo"})
        agent, start = map(Roster.load([recipe], None, with_init=True).agents.get, (name, "ppo"))
        policy = getattr(agent, "policy", getattr(agent, "strong", agent))
        assert policy.network.shape == start.network.shape == kc_agents.load(network).network.shape


@pytest.mark.parametrize("name", ["sharp", "ppo-v2"])
def test_an_old_run_keeps_a_folder_whose_name_has_become_built_in(tmp_path, monkeypatch, name):
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "run-v1", tmp_path / name)
    monkeypatch.chdir(tmp_path)
    saved = recipe_to_resume(RunFolder(tmp_path / name), None, {})
    agent = load_agents(saved.override({"opponents": {name: 1}}))[name]
    assert agent.network.shape == saved.network.shape


def test_refining_an_older_ppo_plays_the_games_that_it_knows():
    assert "match" in training._default_recipe(None, {"init": "ppo"})[1]
    assert "match" not in training._default_recipe(None, {"init": "ppo", "shipped": "ppo-v1"})[1]


def test_an_opponent_that_ends_the_program_is_named(train, tmp_path):
    (tmp_path / "quitter.py").write_text("import sys\ndef agent(view): sys.exit()\n")
    with pytest.raises(AgentError, match=r"quitter\.py:agent.* tried to end the program"):
        train(overrides={"opponents": {f"{tmp_path}/quitter.py:agent": 1}})


def test_a_run_that_starts_from_a_checkpoint_takes_its_critic_and_optimiser(train, tmp_path):
    first = (train("first", steps=1).path / "checkpoint.safetensors").rename(tmp_path / "day 1.bak")
    saved, began = read_tensors(first, checkpoint.FORMAT, checkpoint.VERSION)[0], {}

    def note(locals_, _):
        tensors = checkpoint._tensors(locals_["self"]).items()
        began.update({name: tensor.numpy().copy() for name, tensor in tensors if not began})

    train("second", "quick", init=first, steps=1, overrides={"rules.players": 3}, callback=note)
    learned = [name for name in saved if name.startswith(("policy.", "optimizer."))]
    assert any("critic" in name for name in learned)
    assert all(np.array_equal(began[name].ravel(), saved[name].ravel()) for name in learned)
    assert set(began["states.players"]) == {3}


@pytest.mark.parametrize("fixture", ["run-v1", "run-v2"])
def test_a_checkpoint_alone_says_which_games_to_refine_on(tmp_path, fixture):
    init = Path(__file__).parents[1] / "fixtures" / fixture / "checkpoint.safetensors"
    small = {"ppo.games": 8, "evaluation.deals": 2}
    options = {"init": shutil.copy(init, tmp_path / "copy"), "steps": 1, "overrides": small}
    recipe = kc_training.Recipe.load(
        kc_training.train(out=tmp_path / "a", **options).path / "recipe.toml"
    )
    assert (set(recipe.rules["players"]), set(recipe.rules["draw"])) == ({*"234"}, {"start", "end"})
    with pytest.raises(FormatError, match="does not hold a network for the solitaire"):
        kc_training.train(game="solitaire", out=tmp_path / "b", **options)


def test_a_users_own_recipe_is_not_taken_for_a_run(tmp_path):
    (tmp_path / "recipe.toml").write_text("steps = 1  # my notes")
    with pytest.raises(OptionError, match="no run to resume"):
        kc_training.train(out=tmp_path, resume=True)


def test_a_run_saves_the_network_that_ppo_stands_for(train):
    run = train(steps=1)
    assert kc_training.Recipe.load(run.path / "recipe.toml").shipped == "ppo-v2"
    with pytest.raises(OptionError, match="has shipped = 'ppo-v2', not 'ppo-v1'"):
        train(resume=True, overrides={"shipped": "ppo-v1"})


@pytest.mark.parametrize("steps, seconds", [(0, 0.0), (50_000, 20.0)], ids=["new", "resumed"])
def test_the_rate_shown_leaves_out_the_rollout_that_was_not_timed(steps, seconds):
    console = Console(file=io.StringIO())
    with progress_bar(console) as report:
        for more, later, headline in (0, 0, ""), (4000, 0, ""), (8000, 4, "60% won"):
            so_far = checkpoint.Progress(seconds=seconds + later)
            model = SimpleNamespace(num_timesteps=steps + more)
            report(
                SimpleNamespace(model=model, so_far=so_far, headline=headline, progress=lambda: 0)
            )
    assert ", 1,000/s, " in console.file.getvalue()
