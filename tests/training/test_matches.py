"""Training for matches and forced plays: the features, the growth of a network, and the results."""

import csv
import json
import signal
from functools import partial

import numpy as np
import pytest
import torch

import kc_agents
from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.choices import candidates, describe
from kc_agents.policy.features.versions import feature_set
from kc_agents.policy.network import Shape
from kc_cli.main import app
from kc_env import CrossGame, Match
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.cross.view import CrossRules
from kc_env.device.launcher import DeviceLauncher
from kc_env.device.stepper import DeviceStepper
from kc_env.kernels import streams
from kc_training.learner.arena import Arena
from kc_training.learner.networks import Actor
from kc_training.learner.standings import DeviceStandings, match_chances
from tables import CROSS_RULES, live_views

V1, V2 = (feature_set("cross", f"features-v{version}") for version in (1, 2))
CPU = DeviceLauncher(torch.device("cpu"))
MIXED = {"match": {0: 1, 5: 1}, "rules.plays": ["optional", "forced"]}


def finished(game):
    heuristic = kc_agents.load("heuristic")
    while not game.outcome:
        game.play(heuristic.choose(game.view()))
    return game


def random_actor():
    torch.manual_seed(0)
    actor = Actor(V2, Shape(8, 0, 8))
    torch.nn.init.normal_(actor.layers["standing_logit"].weight, std=0.3)
    return actor


def test_version_2_adds_nothing_to_a_single_game_under_the_usual_rules():
    views = live_views(CROSS_RULES[::5], range(1))
    choices = candidates("cross", views)
    for old, new in zip(describe(V1, views, choices), describe(V2, views, choices), strict=True):
        assert np.array_equal(new[:, : old.shape[1]], old)
        assert not new[:, old.shape[1] :].any()


def test_version_2_gives_the_standings_from_the_movers_side():
    game = CrossGame(3, seed=12, scores=(24, 3, 20), target=25)
    game.play("end")
    views = game.view().array
    position = describe(V2, views, candidates("cross", views))[0][0]
    field = {name: position[place] for name, place in V2.position.slices.items()}
    assert field["seat"].tolist() == [0, 1, 0, 0]
    assert field["standings"].reshape(4, -1)[:, 0] * 25 == pytest.approx([22, 5, 1, 0])
    assert field["if_out"].tolist() == [1, 0, 0]


def test_a_grown_network_plays_as_the_one_that_it_grew_from():
    small, grown = kc_agents.load("ppo-v1"), Actor(V2, Shape(272, 4, 104))
    grown.adopt(small.network)
    games = [CrossGame(3, seed=seed, scores=(3, 20, 7), plays="forced") for seed in range(20)]
    views = np.concatenate([game.view().array for game in games])
    choices = candidates("cross", views)
    ours, theirs = PolicyAgent(grown.export()).judge(views, choices), small.judge(views, choices)
    for one, other in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(one, other, atol=1e-3)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_matchs_chances_are_exact_once_it_is_won_and_else_those_of_its_next_game(players):
    actor, match, seed = random_actor(), Match(players, 25), 0
    while match.winner is None:
        seats = [match.seat_of(player) for player in range(players)]
        game = finished(match.next_game(seed=(seed := seed + 1)))
        match, chances = match.after(game), actor.export().match_chances(game._state)[0]
        wanted = np.arange(players) == match.winner
        if match.winner is None:
            before = DeviceStandings.of(CPU.to_device(match.next_game(seed=0)._state), False, CPU)
            by_seat = before.logits(actor).softmax(1)[0].detach().numpy()
            wanted = by_seat[[match.seat_of(player) for player in range(players)]]
        np.testing.assert_allclose(chances[seats], wanted, atol=1e-6)
        assert chances[seats].sum() == pytest.approx(1)
    assert seed > 1


def test_the_arena_ends_each_game_of_a_match_with_the_chances_in_it():
    actor, host = random_actor(), Stepper([(Lineup(CrossRules(3), [None] * 3, target=12), 32)])
    host.deal(host.everywhere, streams.training_seeds(0, 32))
    arena, judge = (
        Arena(DeviceStepper(host, "cpu"), partial(match_chances, actor, CPU)),
        actor.export(),
    )
    for _ in range(150):
        waiting = arena.waiting()
        arena.stepper.play(waiting.games, waiting.at(waiting.counts * 0))
    results = arena.take_results()
    shares = torch.cat([each.shares for each in results]).numpy()
    states = np.concatenate([each.states.numpy() for each in results])
    np.testing.assert_allclose(shares[:, :4], judge.match_chances(states), atol=1e-6)
    won = (shares == 1).any(axis=1).sum()
    assert 0 < won == sum(len(rewards) for rewards, _ in arena.episodes) < len(shares)
    assert states["scores"].any()


def test_a_mixed_run_sees_the_scores_and_resumes_exactly(train):
    def stop(locals_, _):
        if locals_["self"].num_timesteps > 1500 and not locals_["run"].interrupted:
            signal.raise_signal(signal.SIGINT)
        return True

    whole = train("whole", "quick", 3000, MIXED)
    assert train("parts", "quick", 3000, MIXED, callback=stop).interrupted
    parts = train("parts", None, None, resume=True)
    one, other = (kc_agents.load(run.path / "latest.safetensors") for run in (whole, parts))
    assert one.plays_for_match
    assert one.network.tensors["standing.bias"].any()  # which starts at 0
    np.testing.assert_equal(one.network.tensors, other.network.tensors)
    with (whole.path / "evaluations.csv").open() as log:
        opponents = {row["opponent"] for row in csv.DictReader(log)}
    assert opponents == {"heuristic", "heuristic in matches to 5"}


def test_exploit_plays_matches_under_forced_plays(tiny_flags, tmp_path, capsys):
    flags = ["--match=5", "--plays=forced", "--steps=100", "--deals=5", f"--out={tmp_path / 'x'}"]
    app(["exploit", "ppo-v1", *flags, "--json", *tiny_flags], standalone_mode=False)
    result = json.loads(capsys.readouterr().out)
    assert (result["match"], result["rules"]["plays"]) == (5, "forced")
    assert kc_agents.load(tmp_path / "x").plays_for_match


def test_a_network_plays_for_the_match_only_once_it_has_been_trained_on_matches(train):
    forced = train("forced", "quick", overrides={"rules.plays": "forced"}).path
    agent = kc_agents.load(forced / "latest.safetensors")
    assert agent.network.encoding == "features-v2" and not agent.plays_for_match
    views = [CrossGame(seed=1).view(), CrossGame(seed=1, scores=(3, 20)).view()]
    single, in_match = agent.predict(views).values
    assert single == in_match
    assert not kc_agents.advise(agent, views[1]).for_match

    later = train("later", "quick", overrides=MIXED, init=forced).path / "latest.safetensors"
    last = train("last", "quick", init=later).path / "latest.safetensors"
    assert kc_agents.load(later).plays_for_match and kc_agents.load(last).plays_for_match
