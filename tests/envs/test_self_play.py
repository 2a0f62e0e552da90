"""`opponent="self"`, and opponents by name."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec

import kc_agents
import kc_env
from kc_agents.loading.names import SHIPPED
from kc_env import AgentError, CrossGame, IllegalMoveError
from kc_env.cross.moves import CrossMove
from stepping import CROSS, MATCH, assert_same, batch_transcript, choose, started, transcript

GAMES = 10_000
MOVES = [CrossMove(code) for code in range(449)]


def plain_rewards(game):
    winners = game.outcome.winners
    return [(len(winners) == 1) * 1 if seat in winners else -1 for seat in range(game.players)]


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.slow
def test_it_is_the_game_class_move_for_move(players):
    """The heuristic keeps the games short, and one random move in eight keeps them varied."""
    envs = gym.make_vec(CROSS, GAMES, players=players, opponent="self", encoding="cards")
    games = [CrossGame(players, seed=seed) for seed in range(GAMES)]
    bot, chance = kc_agents.load("heuristic"), np.random.default_rng(players)
    live, (_, info) = np.arange(GAMES), envs.reset(seed=0)
    while len(live):
        views = [games[i].view() for i in live.tolist()]
        shown = envs.unwrapped.views()[live]
        assert (
            shown == np.frombuffer(b"".join(v.array.tobytes() for v in views), shown.dtype)
        ).all()
        seats = info["seat"][live]
        assert (seats == shown["turn"]).all()
        actions = kc_env.sample_actions(info["action_mask"], chance)
        greedy = chance.random(len(live)) > 1 / 8
        actions[live[greedy]] = bot.choose_batch(shown[greedy], live[greedy])
        _, reward, terminated, _, info = envs.step(actions)
        for i, code in zip(live.tolist(), actions[live].tolist(), strict=True):
            games[i].play(MOVES[code])
        assert (reward[live] == info["rewards"][live, seats]).all()
        ended, live = live[terminated[live]], live[~terminated[live]]
        assert info["rewards"][ended].tolist() == [plain_rewards(games[i]) for i in ended]
        assert not info["rewards"][live].any()


def test_a_draw_pays_each_seat():
    lows = list(kc_env.core.cards.CARD_NAMES[:-2])
    env = gym.make(CROSS, players=4, opponent="self")
    env.reset(options={"deck": [*lows[:28], "KH", "KD", *lows[28:]]})
    while not (step := env.step(260))[2]:
        pass
    assert step[4]["rewards"].tolist() == [-1, -1, 0, 0]
    assert step[1] == step[4]["rewards"][step[4]["seat"]]


def test_in_a_list_it_takes_its_seats_and_leaves_the_others():
    env, info = started(CROSS, 5, players=4, seat=1, opponent=["heuristic", "self", "ppo"])
    game, others = CrossGame(4, seed=5), {2: kc_agents.load("heuristic"), 0: kc_agents.load("ppo")}
    seats = set()
    while not game.outcome:
        if game.seat in others:
            game.play(others[game.seat].choose(game.view()))
            continue
        assert (info["seat"], env.view()) == (game.seat, game.view())
        seats.add(info["seat"])
        action = choose(info["action_mask"], len(game.moves))
        game.play(env.action_to_move(action))
        *_, terminated, _, info = env.step(action)
    assert terminated and seats == {1, 3} and info["rewards"].tolist() == plain_rewards(game)


def test_a_forfeit_is_the_movers_loss():
    env, _ = started(CROSS, opponent="self")
    env.step(260)
    with pytest.warns(UserWarning, match="forfeits"):
        _, reward, terminated, _, info = env.step(9)
    assert (reward, terminated, info["seat"], info["rewards"].tolist()) == (-1, True, 1, [1, -1])


def test_the_infos_gain_nothing_unless_it_is_asked_for():
    assert set(started(CROSS, reward="shaped", history=2)[1]) == {"action_mask", "illegal"}


@pytest.mark.parametrize("env_id", [CROSS, MATCH])
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_the_vector_env_is_so_many_single_envs(env_id, mode):
    options = {"players": 3, "opponent": ["self", "random"], "reward": "shaped", "history": 3}
    ours = gym.make_vec(env_id, 4, autoreset_mode=mode, **options)
    theirs = gym.make_vec(env_id, 4, "sync", {"autoreset_mode": mode}, **options)
    first = ours.reset(seed=3)
    assert_same(first, theirs.reset(seed=3))
    steps = batch_transcript(ours, first[1], 700)
    assert sum(step[2].sum() for step in steps) >= 4
    for step, expected in zip(steps, batch_transcript(theirs, first[1], 700), strict=True):
        if "final_info" in (info := expected[4]):  # ours repeats these beside the step's reward
            for key in {"rewards", "points"} & info.keys():
                info[key] = info[key] + info["final_info"][key]
        assert_same(step, expected)


def test_any_agent_plays_from_the_views():
    envs = gym.make_vec(CROSS, 32, opponent="self", autoreset_mode="SameStep", illegal="raise")
    observations, info = envs.reset(seed=0)
    agent, encoding, wins = kc_agents.load("heuristic"), envs.unwrapped.encoding, 0
    for _ in range(80):
        views = envs.unwrapped.views()
        assert_same(encoding.observe(views), (observations, info["action_mask"]))
        actions = encoding.encode(views, agent.choose_batch(views, np.arange(32)))
        observations, _, terminated, _, info = envs.step(actions)
        assert ((info["rewards"] == 1).any(axis=1) == terminated).all()
        wins += terminated.sum()
    assert wins > 20


def test_the_views_are_fresh_and_a_finished_one_is_refused():
    envs = gym.make_vec(CROSS, 2, opponent="self")
    envs.reset(seed=0)
    envs.unwrapped.views()["hand"] = 0
    with pytest.warns(UserWarning, match="forfeits"):
        envs.step([260, 9])
    with pytest.raises(IllegalMoveError, match="view 1 has no move to make: the game is over"):
        kc_agents.load("heuristic").choose_batch(envs.unwrapped.views(), [0, 1])


@pytest.mark.parametrize("form", [lambda path: "ppo-v1", str, lambda path: path])
def test_an_agent_by_name_or_path_plays_as_itself_and_survives_json(form):
    env = gym.make(CROSS, opponent=form(SHIPPED / "cross-ppo-v1.safetensors"))
    expected = transcript(*started(CROSS, opponent=kc_agents.load("ppo-v1")), 40)
    for each in (
        env,
        gym.make(EnvSpec.from_json(env.spec.to_json())),
        pickle.loads(pickle.dumps(env)),
    ):
        assert_same(transcript(each, each.reset(seed=0)[1], 40), expected)


def test_a_vector_envs_spec_survives_json():
    opponents = ["self", SHIPPED / "cross-ppo-v1.safetensors"]
    mode = gym.vector.AutoresetMode.SAME_STEP
    envs = gym.make_vec(MATCH, 3, players=3, opponent=opponents, autoreset_mode=mode)
    twin = gym.make_vec(EnvSpec.from_json(envs.spec.to_json()))
    assert_same(envs.reset(seed=1), twin.reset(seed=1))


def test_a_name_is_loaded_once_and_only_for_its_game():
    assert len(started(CROSS, players=4, opponent="ppo")[0]._episodes.stepper.agents) == 1
    with pytest.raises(AgentError, match="plays the solitaire game"):
        gym.make(CROSS, opponent="counter")
