"""The scripts of docs/research.md, on small budgets."""

import ast
import json
import re
import runpy
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

import kc_agents
import kc_env
import kc_eval
from kc_cli.main import app
from kc_eval import benchmarking
from web.hosting import Client, kc_serve

SCRIPTS = Path(__file__).parents[2] / "training/scripts"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a script, and gives the share that it prints last and the low end of its interval."""

    def run(script, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.syspath_prepend(SCRIPTS)  # as Python does for a script
        monkeypatch.setattr(sys, "argv", [script, *map(str, arguments)])
        runpy.run_path(str(SCRIPTS / script), run_name="__main__")
        run.output = capsys.readouterr().out
        ending = r" in \d+ s\nshare: ([\d.]+)% \(([\d.]+)% to ([\d.]+)%\)\n(?:exploit.*\n)?$"
        share, low, high = map(float, re.search(ending, run.output).groups())
        assert low <= share <= high
        return share, low

    yield run
    torch.distributions.Distribution.set_default_validate_args(True)


@pytest.fixture
def recurrent(tmp_path, monkeypatch):
    """The name of the recurrent script's player, with untrained weights."""
    with monkeypatch.context() as patch:
        patch.syspath_prepend(SCRIPTS)
        torch.manual_seed(0)
        torch.save(import_module("selfplay_gru").Network().state_dict(), tmp_path / "gru.pt")
    return f"{SCRIPTS}/selfplay_gru.py:Player:path={tmp_path / 'gru.pt'}"


def kc_json(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def entrants(*agents):
    """The names in a short tournament at the command line."""
    return [agent["name"] for agent in kc_json("tournament", *agents, "--deals", 2)["agents"]]


@pytest.mark.slow
def test_self_play_learns_to_beat_the_heuristic_and_enters_a_tournament(run):
    _, low = run("selfplay_ppo.py", 250_000, "--deals", 200)
    assert low > 60
    player = f"{SCRIPTS}/selfplay_ppo.py:Player:path=runs/selfplay.pt"
    assert entrants(player, "heuristic") == ["selfplay", "heuristic"]


@pytest.mark.slow
@pytest.mark.parametrize("script", ["selfplay_ppo.py", "selfplay_mmd.py"])
def test_self_play_comes_near_the_equilibrium_of_a_small_game(run, script):
    run(script, 200_000, "--size", "small", "--deals", 20, "--out", "small.pt")
    exact = kc_eval.exploitability(f"{SCRIPTS}/selfplay_ppo.py:Player:path=small.pt", size="small")
    assert run.output.endswith(f"exploitability: {exact.share:.2%}\n") and exact.share < 0.53


@pytest.mark.slow
def test_the_recurrent_script_learns_and_its_player_goes_wherever_an_agent_does(run):
    _, low = run("selfplay_gru.py", 250_000, "--deals", 200)
    assert low > 60
    player = f"{SCRIPTS}/selfplay_gru.py:Player:path=runs/gru.pt"
    assert entrants(player, f"{player},temperature=1", "heuristic")[2] == "heuristic"
    one, two = (kc_eval.evaluate(player, "ppo", deals=128, workers=n) for n in (1, 2))
    assert one == two
    assert kc_eval.exploitability(player, size="tiny").share >= 0.5
    with pytest.raises(kc_env.AgentError, match="needs its probabilities"):
        kc_eval.exploitability(f"{player},temperature=100", size="tiny")


@pytest.mark.slow
def test_the_recurrent_player_gets_every_part_of_the_benchmark(recurrent, monkeypatch):
    for name, value in {"GAMES": 12, "MATCHES": 12, "SIZES": ("tiny",)}.items():
        monkeypatch.setattr(benchmarking, name, value)
    found = kc_json("benchmark", recurrent, "--workers", 1)
    assert list(found["games"]) == list(found["matches"]) == ["2", "3", "4"]
    assert found["endings"]["endings"] == 2000 and found["exploitability"]["tiny"] >= 0.5


@pytest.mark.slow
def test_a_best_response_trains_against_the_recurrent_player(recurrent, tmp_path):
    settings = "--set", "ppo.games=48", "--set", "evaluation.deals=4", "--threads", 1
    found = kc_json(
        "exploit", recurrent, "--steps", 600, "--deals", 4, "--out", tmp_path / "x", *settings
    )
    assert found["steps"] >= 600 and found["opponents"][0]["name"] == "gru"


@pytest.mark.slow
def test_the_recurrent_player_plays_a_served_game_that_is_then_reviewed(recurrent):
    with kc_serve("--port", "0", "--opponent", recurrent) as (_, link):
        client = Client(link)
        client.post("settings", speed="fast", hand_size=3, match=0).raise_for_status()
        client.finish()
        assert client.snapshot["players"][1]["agent"] == "gru"
        assert client.post("review").json()["review"]["steps"]


def test_the_expert_searches_over_the_recurrent_player_with_a_blank_memory(recurrent):
    views = [kc_env.CrossGame(seed=seed).view() for seed in range(20)]
    player = kc_agents.load(recurrent)
    likeliest = player.agent.predict(views).probabilities.argmax(1)
    assert likeliest.tolist() == [player.choose(view).code for view in views]
    expert = kc_agents.load(f"expert:count=2:policy={recurrent}")
    assert expert.choose(views[0]) in views[0].legal_moves()


def test_the_gru_learns_from_the_very_sequences_that_it_played(monkeypatch):
    monkeypatch.syspath_prepend(SCRIPTS)
    script = import_module("selfplay_gru")
    monkeypatch.setattr(script, "GAMES", 32)
    torch.manual_seed(0)
    network = script.Network()
    games = script.rollouts(network, 0, players=3, ranks=6, hand_size=3)
    next(games)
    seen, choices, old, _, _ = next(games)
    batches, policies, _ = zip(*network.minibatches(seen), strict=True)
    assert sorted(torch.cat(batches).tolist()) == list(range(len(choices)))
    assert seen.memory.any(1).float().mean() > 0.5
    for batch, policy in zip(batches, policies, strict=True):
        assert torch.allclose(policy.gather(1, choices[batch]), old[batch], atol=1e-5)


def test_the_magnet_keeps_mmd_near_the_uniform_policy(monkeypatch):
    monkeypatch.syspath_prepend(SCRIPTS)
    script, mmd = import_module("selfplay_ppo"), import_module("selfplay_mmd")
    monkeypatch.setattr(script, "GAMES", 64)

    def distance_from_uniform(temperature):
        monkeypatch.setattr(mmd, "TEMPERATURE", temperature)
        torch.manual_seed(0)
        network = script.Network()
        games = script.rollouts(network, 0, size="small")
        list(mmd.mmd(network, games, 6))
        features = kc_agents.features(next(games)[0], script.FEATURES)
        policy = network(features)[0].detach()
        return np.log(features.counts).mean() + (policy.exp() * policy).sum(1).mean().item()

    assert 10 * distance_from_uniform(temperature=10) < distance_from_uniform(temperature=0)


def test_a_return_follows_its_own_seat_and_stops_at_the_end_of_its_game():
    script = runpy.run_path(str(SCRIPTS / "selfplay_ppo.py"))
    trace = script["GAE_LAMBDA"]
    # Seat 2 wins with the fourth move, and a new game is two moves old when the rollout ends.
    seats = torch.tensor([0, 0, 1, 2, 0, 0])[:, None]
    values = torch.tensor([0.1, 0.2, 0.3, 0.4, 0.5, 0.6])[:, None]
    rewards, ended = torch.zeros(6, 1, 3), torch.zeros(6, 1, dtype=torch.bool)
    rewards[3, 0], ended[3] = torch.tensor([-1.0, -1.0, 1.0]), True
    returns = script["lambda_returns"](values, seats, rewards, ended)
    assert returns[:, 0].tolist() == pytest.approx([(1 - trace) * 0.2 - trace, -1, -1, 1, 0.6, 0.6])


@pytest.mark.parametrize("game", ["cross", "solitaire"])
@pytest.mark.slow
def test_maskable_ppo_reports_the_share_of_the_model_that_it_saves(run, game):
    share, _ = run("maskable_ppo.py", 8192, "--game", game, "--deals", 500)
    saved = "runs/stock/best_model.zip"
    assert kc_agents.load(saved, game).game == game
    assert share == pytest.approx(100 * kc_eval.evaluate(saved, deals=500).share, abs=0.01)
    assert len(entrants(saved, "heuristic")) == 2


@pytest.mark.slow
def test_ismcts_repeats_its_result_and_enters_a_tournament(run):
    assert run("ismcts.py", 2, "--iterations", 3) == run("ismcts.py", 2, "--iterations", 3)
    assert len(entrants(f"{SCRIPTS}/ismcts.py:ISMCTS:iterations=2", "heuristic")) == 2


def wins_by_force(game, seat):
    if game.outcome:
        return game.outcome.winners == (seat,)
    followers = (after(game, move) for move in game.legal_moves())
    return (any if game.seat == seat else all)(wins_by_force(each, seat) for each in followers)


def after(game, move):
    follower = game.copy()
    follower.play(move)
    return follower


@pytest.mark.parametrize(("seed", "moves"), [(30, 82), (44, 75), (61, 82), (64, 86)])
def test_ismcts_finds_the_one_move_of_four_that_wins_an_ending(seed, moves):
    game, blunderer = kc_env.CrossGame(seed=seed), kc_agents.load("random")
    for number in range(moves):
        game.play(blunderer.choose(game.view(), seed=number))
    assert game.view().stock_size == 0 and len(game.legal_moves()) == 4  # nothing is hidden
    winning = [move for move in game.legal_moves() if wins_by_force(after(game, move), game.seat)]
    agent = runpy.run_path(str(SCRIPTS / "ismcts.py"))["ISMCTS"](iterations=300)
    assert [agent.choose(game.view())] == winning


@pytest.mark.parametrize(
    "script",
    ["selfplay_ppo.py", "selfplay_gru.py", "selfplay_mmd.py", "ismcts.py", "maskable_ppo.py"],
)
def test_a_script_takes_only_public_names_from_the_packages(script):
    public = {package.__name__: package.__all__ for package in (kc_env, kc_agents, kc_eval)}
    public["kc_env.envs.sb3"] = ["SB3VecEnv"]
    for node in ast.walk(ast.parse((SCRIPTS / script).read_text("utf-8"))):
        match node:
            case ast.alias(name) if name.startswith("kc_"):
                assert name in public
            case ast.ImportFrom(module, names) if module.startswith("kc_"):
                assert {each.name for each in names} <= set(public[module])
            case ast.Attribute(ast.Name(package), name) if package in public:
                assert name in public[package]
            case ast.Attribute(_, name):
                assert not name.startswith("_") or name == "__init__"
