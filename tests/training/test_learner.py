import csv

import numpy as np
import pytest
import torch
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from stable_baselines3.common.callbacks import CheckpointCallback

import kc_agents
import kc_eval
from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.choices import candidates
from kc_agents.policy.features.versions import feature_set
from kc_agents.policy.network import Shape
from kc_agents.policy.weights import load_network
from kc_env import Encoding
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.catalog import spec
from kc_env.device.launcher import DeviceLauncher
from kc_env.device.stepper import DeviceStepper
from kc_env.envs.sb3 import SB3VecEnv
from kc_env.kernels import streams
from kc_training.learner import hidden
from kc_training.learner.arena import Arena
from kc_training.learner.decisions import Candidates, Decisions
from kc_training.learner.networks import Actor, Critic
from kc_training.learner.observed import views_of
from kc_training.learner.opponents import TorchAgent, uploaded
from kc_training.learner.policy import sample
from kc_training.learner.rollout import RolloutStep, compute_returns
from kc_training.learner.soap import Soap
from tables import ALL_RULES, live_views

LATEST = "latest.safetensors"
CPU = DeviceLauncher(torch.device("cpu"))


def views(game, seeds=range(3)):
    return live_views([rules for rules in ALL_RULES if rules.game == game], seeds)


def decisions_in(game, batch):
    records, games = uploaded(batch, CPU)
    return Decisions.of(feature_set(game), records, Candidates.of(game, records, games, CPU), CPU)


def arena_of(lineup, count):
    host = Stepper([(lineup, count)])
    host.deal(host.everywhere, streams.training_seeds(0, count), wait=False)
    return Arena(DeviceStepper(host, "cpu"), None), host


@pytest.mark.slow
def test_a_short_run_learns_to_beat_the_heuristic(train):
    network = {"width": 32, "depth": 1, "move_width": 16}
    run = train("run", "quick", 200_000, {"ppo.games": 512, "ppo.rollout": 6, "network": network})
    with (run.path / "progress.csv").open() as log:
        rewards = [row["rollout/ep_rew_mean"] for row in csv.DictReader(log)]
    assert float(rewards[0]) < 0 < 0.6 < float(rewards[-2])
    assert kc_eval.evaluate(run, deals=300).share > 0.93


def test_the_rollout_that_spends_the_budget_is_learned_from(train):
    run = train("run", "quick", 1, {"ppo.learning_rate": 0.01, "ppo.warmup": 0})
    with (run.path / "progress.csv").open() as log:
        *_, last = csv.DictReader(log)
    assert float(last["train/learning_rate"]) == 0.01


@pytest.mark.parametrize("game", ["cross", "solitaire"])
def test_numpy_gives_the_logits_and_chances_of_torch(game):
    torch.manual_seed(0)
    actor = Actor(feature_set(game), Shape(24, 2, 12))
    for parameter in actor.parameters():
        torch.nn.init.normal_(parameter, std=0.25)
    batch = views(game, [0])
    choices = candidates(game, batch)
    decisions = decisions_in(game, batch)
    with torch.no_grad():
        summaries = actor.summarise(decisions.positions)
        expected = actor.logits(summaries, decisions.rows, decisions.owners)
        expected_chances = actor.chance_logits(summaries).sigmoid()
    logits, chances = PolicyAgent(actor.export()).judge(batch, choices)
    assert logits.std() > 0.05
    np.testing.assert_allclose(logits, expected, atol=1e-4)
    np.testing.assert_allclose(chances, expected_chances, atol=1e-5)


@pytest.mark.parametrize("game", ["cross", "solitaire"])
def test_bfloat16_gives_nearly_the_outputs_and_gradients_of_float32(game):
    batch, shape = views(game, [0])[:200], Shape(24, 2, 12)
    decisions = decisions_in(game, batch)
    unseen = torch.rand(
        len(batch), hidden.row_size(feature_set(game)), generator=torch.Generator().manual_seed(0)
    )

    def results(precision):
        torch.manual_seed(0)
        actor, critic = (
            Actor(feature_set(game), shape, precision),
            Critic(feature_set(game), shape, precision),
        )
        summaries = actor.summarise(decisions.positions)
        logits = actor.logits(summaries, decisions.rows, decisions.owners)
        outputs = [logits, actor.chance_logits(summaries), critic(summaries, unseen)]
        sum(output.sum() for output in outputs).backward()
        return outputs + [each.grad for each in (*actor.parameters(), *critic.parameters())]

    pairs = list(zip(results(torch.bfloat16), results(torch.float32), strict=True))
    assert not torch.equal(*pairs[0])
    for rounded, exact in pairs:
        assert (rounded.dtype, rounded.shape) == (torch.float32, exact.shape)
        assert (rounded - exact).norm() < 0.05 * exact.norm()


@pytest.mark.parametrize("recipe", ["selfplay", "solitaire"])
@pytest.mark.parametrize("is_native", [False, True])
def test_mixed_precision_counts_only_on_a_cpu_made_for_it(train, monkeypatch, recipe, is_native):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": is_native})
    mixed, plain = (
        load_network(train(name, recipe, overrides={"ppo.precision": name}).path / LATEST).tensors
        for name in ("mixed", "float32")
    )
    assert np.array_equal(mixed["position.weight"], plain["position.weight"]) != is_native


@pytest.mark.parametrize("game", ["cross", "solitaire"])
def test_an_opponent_in_torch_plays_as_its_policy_does(game):
    agent, batch = kc_agents.load("ppo", game), views(game, [0])
    seeds = np.zeros(len(batch), np.uint64)
    moves = TorchAgent(agent.network, CPU).choose_batch(batch, seeds)
    assert (moves == agent.choose_batch(batch, seeds)).mean() > 0.99  # rounding may break a tie


def test_each_seat_is_credited_with_its_own_result():
    def step(mover, values):
        seats = torch.tensor([[mover, 1 - mover, 2, 3, 4]])
        padded = torch.tensor([[*values, 0.0, 0.0, 0.0]])
        return RolloutStep(torch.tensor([0]), seats, None, None, padded, None, None)

    # Seat 0 moves, seat 1 moves and wins, and a new game starts.
    steps = [step(0, [0.6, 0.4]), step(1, [0.8, 0.2]), step(0, [0.5, 0.5])]
    steps[1].results = [(torch.tensor([0]), torch.tensor([[0.0, 1, 0, 0, 0]]))]
    compute_returns(steps, step(1, [0.3, 0.7]), games=1, gae_lambda=0.5)
    advantages = [float(each.advantages) for each in steps]
    assert advantages == pytest.approx([(0.2 + 0) / 2 - 0.6, 1 - 0.8, 0.7 - 0.5])


def test_a_game_left_unsettled_keeps_the_value_of_its_latest_step():
    def step(games, chances):
        values = torch.tensor([[chance, 1 - chance, 0, 0, 0] for chance in chances])
        seats = torch.arange(5).expand(len(games), 5)
        return RolloutStep(torch.tensor(games), seats, None, None, values, None, None)

    steps = [step([0, 1], [0.5, 0.4]), step([1], [0.7])]
    compute_returns(steps, step([0], [0.9]), games=2, gae_lambda=0.5)
    assert torch.cat([each.advantages for each in steps]).tolist() == pytest.approx([0.4, 0.3, 0])


def test_settling_brings_all_but_a_few_games_to_a_choice_of_the_learners():
    rules = spec("cross").make_rules({"players": 4})
    opponent = kc_agents.load("ppo")
    arena, host = arena_of(Lineup(rules, [None, opponent, opponent, opponent]), 1024)
    assert len(arena.waiting().games) < 512
    games, moves, counts = (tensor.numpy() for tensor in arena.settle())
    assert len(games) >= 1020
    assert (host.views["seat"][games] == host.tables["seat"][games]).all()
    assert counts.min() > 1
    wanted = candidates("cross", host.views[games])
    assert np.array_equal(counts, wanted.counts)
    assert np.array_equal(moves[np.arange(moves.shape[1]) < counts[:, None]], wanted.moves)


def test_settling_leaves_no_game_over():
    arena, host = arena_of(Lineup(spec("solitaire").make_rules({}), [None]), 512)
    chance = np.random.default_rng(0)
    for _ in range(300):
        waiting = arena.settle()
        assert not host.over.any()
        places = torch.from_numpy(chance.integers(waiting.counts.numpy()))
        arena.stepper.play(waiting.games, waiting.at(places))


def test_sampling_follows_the_probabilities_and_never_takes_an_absent_move():
    table = torch.tensor([0.2, 0.8, 0.0]).log().expand(20_000, 3)
    counts = sample(table, torch.Generator().manual_seed(0)).bincount(minlength=3)
    assert counts[2] == 0
    assert float(counts[0]) / 20_000 == pytest.approx(0.2, abs=0.01)


def test_soap_is_adam_in_the_eigenbasis_of_the_gradients():
    generator = torch.Generator().manual_seed(0)
    ours, theirs = torch.zeros(3, 8, requires_grad=True), torch.zeros(3, 8, requires_grad=True)
    soap, adam = Soap([ours], lr=0.01), torch.optim.Adam([theirs], 0.01, (0.9, 0.99), eps=1e-7)
    mixing = torch.randn(8, 8, generator=generator)
    for step in range(1, 65):
        ours.grad = theirs.grad = torch.randn(3, 8, generator=generator) @ mixing
        soap.step()
        adam.step()
        assert torch.allclose(ours, theirs, atol=1e-6) == (step < 32)  # until the basis first turns
    state = soap.state[ours]
    left, right = state["left_basis"], state["right_basis"]
    torch.testing.assert_close(left @ state["mean"] @ right.T, adam.state[theirs]["exp_avg"])
    turned = right.T @ state["right_covariance"] @ right
    torch.testing.assert_close(turned, turned.diag().diag(), atol=1e-4, rtol=0)


@pytest.mark.parametrize("game", ["cross", "solitaire"])
def test_a_view_rebuilt_from_its_observation_looks_the_same(game):
    encoding = Encoding(game)
    observations, masks = encoding.observe(views(game))
    again, masks_again = encoding.observe(views_of(game, observations))
    np.testing.assert_array_equal(again, observations)
    np.testing.assert_array_equal(masks_again, masks)


def test_stock_callbacks_work(train, tmp_path):
    env = SB3VecEnv("KingsCorner-v0", 2, illegal="raise")
    evaluation = MaskableEvalCallback(
        env,
        eval_freq=8,
        n_eval_episodes=2,
        warn=False,
        best_model_save_path=tmp_path / "best",
        verbose=0,
    )
    run = train(callback=[evaluation, CheckpointCallback(10, str(tmp_path / "saved"))])
    assert evaluation.best_mean_reward >= -1
    assert "eval/mean_reward" in (run.path / "progress.csv").read_text()
    for folder in ("best", "saved"):
        assert kc_agents.load(next((tmp_path / folder).glob("*.safetensors"))).game == "cross"


def test_a_function_is_a_callback_that_sees_the_budget_and_can_stop_the_run(train):
    def stop_half_way(locals_, _):
        model = locals_["self"]
        model.logger.record("mine/plotted", 1.0)
        model.logger.record("mine/unlisted", 1.0, exclude="csv")
        return model.num_timesteps < locals_["total_timesteps"] / 2

    run = train(steps=1000, callback=stop_half_way)
    assert 500 <= run.steps < 550
    log = (run.path / "progress.csv").read_text()
    assert "mine/plotted" in log
    assert "mine/unlisted" not in log


def test_training_leaves_the_global_generators_alone(train):
    before = torch.get_rng_state(), np.random.get_state()[1].copy()
    train(steps=100)
    assert torch.equal(torch.get_rng_state(), before[0])
    np.testing.assert_array_equal(np.random.get_state()[1], before[1])
