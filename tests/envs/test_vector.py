import copy
import multiprocessing
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import NormalizeObservation, RecordEpisodeStatistics

import kc_env
from kc_env import AgentError, KingsCornerError
from kc_env.batch.episodes import decode_loop, step_loop
from kc_env.envs.vector import CrossVectorEnv
from kc_env.kernels import threads
from stepping import CROSS, IDS, SOLITAIRE, Echo, assert_same, batch_transcript, choose, early_loss

NEXT, SAME, DISABLED = AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP, AutoresetMode.DISABLED


def both(env_id, count, mode=NEXT, **options):
    """The native environment, and Gymnasium's own over single ones."""
    native = gym.make_vec(env_id, count, autoreset_mode=mode, **options)
    return native, gym.make_vec(env_id, count, "sync", {"autoreset_mode": mode}, **options)


def started(env_id=CROSS, count=4, **options):
    envs = gym.make_vec(env_id, count, **options)
    return envs, envs.reset(seed=0)[1]


def test_make_vec_is_native_and_each_instance_has_its_own_mode():
    envs, other = gym.make_vec(CROSS, 1024), gym.make_vec(CROSS, 2, autoreset_mode="SameStep")
    observations, info = envs.reset(seed=0)
    assert type(envs) is CrossVectorEnv and observations in envs.observation_space
    assert (info["action_mask"].shape, info["action_mask"].dtype) == ((1024, 261), np.int8)
    assert_same(envs.action_masks(), info["action_mask"])
    assert envs.metadata["autoreset_mode"] is NEXT and other.metadata["autoreset_mode"] is SAME


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        (CROSS, {}),
        (CROSS, {"players": 3, "opponent": "random", "encoding": "cards", "max_episode_steps": 25}),
        (CROSS, {"opponent": Echo(), "observation_key": "observation"}),
        (SOLITAIRE, {"max_episode_steps": 20}),
    ],
)
@pytest.mark.filterwarnings("ignore:.*is masked out")
def test_it_gives_what_sync_vector_env_gives(env_id, options, mode):
    native, sync = both(env_id, 4, mode, **options)
    assert native.observation_space == sync.observation_space
    assert native.action_space == sync.action_space
    assert_same(given := native.reset(seed=7), sync.reset(seed=7))
    masks, endings = given[1]["action_mask"], 0
    for step in range(90):
        actions = choose(masks, step) if step != 50 else masks.argmin(1)
        assert_same(given := native.step(actions), sync.step(actions))
        masks, done = given[-1]["action_mask"], given[2] | given[3]
        endings += done.sum()
        if mode is DISABLED and done.any():
            ours, theirs = (envs.reset(options={"reset_mask": done}) for envs in (native, sync))
            masks = ours[1]["action_mask"]
            assert_same(ours[0], theirs[0])
            assert_same(masks[done], theirs[1]["action_mask"][done])
            assert_same(ours[1]["_action_mask"], done)
    assert endings > 4


@pytest.mark.parametrize("mode", [NEXT, SAME])
@pytest.mark.parametrize("opponent", ["heuristic", Echo()], ids=["compiled", "python"])
@pytest.mark.filterwarnings("ignore:.*is masked out")
def test_a_restart_passes_over_games_that_end_before_the_first_turn(opponent, mode):
    stepper = started(count=2000, seat=1)[0]._episodes.stepper
    stepper.deal(stepper.everywhere)
    seed = int(np.flatnonzero(stepper.over)[0])  # its second game is lost unplayed
    envs = gym.make_vec(CROSS, 2, seat=1, opponent=opponent, autoreset_mode=mode)
    forfeits = envs.reset(seed=[seed, early_loss()])[1]["action_mask"].argmin(1)
    given = envs.step(forfeits)
    if mode is NEXT:
        given = envs.step(forfeits)
        assert not given[1].any() and not given[2].any()
    assert given[-1]["action_mask"].any(1).all()


@pytest.mark.parametrize("limit", [None, 1])
def test_the_action_after_an_ending_is_not_looked_at(limit):
    envs, _ = started(count=1, illegal="raise", max_episode_steps=limit)
    while not any(envs.step([260])[2:4]):
        pass
    _, rewards, terminated, truncated, info = envs.step([-5])
    assert not (rewards.any() or terminated.any() or truncated.any() or info["illegal"].any())


def test_a_partial_reset_leaves_the_others_and_the_options_alone():
    native, sync = both(CROSS, 3)
    options, seeds = {"reset_mask": np.array([False, True, True])}, [None, 11, None]
    for envs in (native, sync):
        batch_transcript(envs, envs.reset(seed=0)[1], 3)
    observations, info = native.reset(seed=seeds, options=options)
    assert_same(observations, sync.reset(seed=seeds, options=options)[0])  # which pops the mask
    assert_same(batch_transcript(native, info, 40), batch_transcript(sync, info, 40))
    before = native.action_masks()
    assert_same(native.reset(options={"reset_mask": [False] * 3})[1]["action_mask"], before)


def test_a_deck_goes_to_the_games_that_are_reset():
    (envs, _), game = started(count=2, seat=0), kc_env.CrossGame(seed=77)
    first = envs.view(0)
    envs.reset(options={"deck": game.deck, "reset_mask": np.array([False, True])})
    assert (envs.view(0), envs.view(1)) == (first, game.view())


def test_games_without_a_seed_differ():
    envs = gym.make_vec(CROSS, 50)
    assert len(np.unique(envs.reset()[0], axis=0)) == 50


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda envs: envs.step([260, 260, -1, 260]), "action in game 2 .* 0 to 260, not -1"),
        (lambda envs: envs.step([260, 9, 260, 449]), "action in game 3 .* 0 to 260, not 449"),
        (lambda envs: envs.step(np.full(4, 2**63, np.uint64)), "action in game 0"),
        (lambda envs: envs.step([260, 9, 260, 260]), "in game 1, action 9 is masked out"),
        (lambda envs: envs.step([260] * 3), r"of shape \(4,\), not int64 of shape \(3,\)"),
        (lambda envs: envs.step(260), r"of shape \(4,\)"),
        (lambda envs: envs.step([260.0] * 4), "not float64"),
        (lambda envs: envs.step([260, [1, 2], 3, 4]), "not object"),
        (lambda envs: envs.reset(seed=[1, 2]), "one for each of 4 games, not 2"),
        (lambda envs: envs.reset(seed=[1, 2, 3, -4]), "seed must be"),
        (lambda envs: envs.reset(seed=2**64 - 1), "seed must be"),
        (lambda envs: envs.reset(options={"reset_mask": [0, 1]}), "must be 4 booleans"),
        (lambda envs: envs.view(4), "index must be 0, 1, 2 or 3"),
    ],
)
def test_a_refusal_changes_no_game(call, message):
    envs, info = started(illegal="raise")
    with pytest.raises(KingsCornerError, match=message):
        call(envs)
    assert_same(batch_transcript(envs, info, 20), batch_transcript(*started(), 20))


@pytest.mark.parametrize(
    "options",
    [
        {"num_envs": 0},
        {"num_envs": 10**9},
        {"threads": 0},
        {"max_episode_steps": 0},
        {"autoreset_mode": "next"},
    ],
    ids=str,
)
def test_wrong_batch_options_are_named(options):
    with pytest.raises(KingsCornerError, match=f"{next(iter(options))} must be"):
        gym.make_vec(CROSS, **options)


@pytest.mark.parametrize("dtype", [np.int16, np.int32, np.uint16, np.uint64])
def test_actions_of_any_whole_type_run_the_one_compiled_loop(dtype):
    (envs, info), (twin, _) = started(), started()
    actions = choose(info["action_mask"], 0)
    assert_same(envs.step(np.repeat(actions.astype(dtype), 2)[::2]), twin.step(actions))
    loops = (
        decode_loop(code := envs.encoding._code),
        step_loop(envs._episodes.stepper.spec, code, 0),
    )
    assert [len(loop.signatures) for loop in loops] == [1, 1]


def test_no_array_is_reused_and_writing_to_one_harms_nothing():
    envs, info = started()
    expected = batch_transcript(*started(), 50)
    for step, wanted in enumerate(expected):
        given = envs.step(choose(info["action_mask"], step))
        assert_same(given, wanted)
        info = wanted[-1]
        for array in (*given[:4], *given[4].values()):
            array[...] = array == 0
    assert not np.array_equal(expected[0][0], expected[-1][0])


def test_a_finished_game_must_be_reset_when_autoreset_is_disabled():
    envs, _ = started(autoreset_mode=DISABLED, max_episode_steps=1)
    envs.step([260] * 4)
    with pytest.raises(ResetNeeded, match="game 0 is over"):
        envs.step([260] * 4)


def test_only_a_full_reset_recovers_from_an_opponent_that_raised():
    opponent = Echo()
    envs, _ = started(opponent=opponent)
    opponent.fails = True
    with pytest.raises(AgentError):
        envs.step([260] * 4)
    opponent.fails = False
    with pytest.raises(ResetNeeded):
        envs.reset(options={"reset_mask": np.arange(4) == 0})
    info = envs.reset(seed=0)[1]
    assert_same(batch_transcript(envs, info, 20), batch_transcript(*started(), 20))


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("mode", [NEXT, SAME])
def test_episode_statistics_are_those_over_sync_vector_env(env_id, mode):
    native, sync = map(RecordEpisodeStatistics, both(env_id, 4, mode))
    for envs in (native, sync):
        batch_transcript(envs, envs.reset(seed=0)[1], 600)
    assert native.episode_count > 4
    assert (native.return_queue, native.length_queue) == (sync.return_queue, sync.length_queue)


@pytest.mark.parametrize("env_id", IDS)
def test_normalized_observations_are_those_over_sync_vector_env(env_id):
    wrapped = map(NormalizeObservation, both(env_id, 4))
    ours, theirs = (batch_transcript(envs, envs.reset(seed=0)[1], 50) for envs in wrapped)
    assert_same(ours, theirs)
    assert ours[-1][0].dtype == np.float32 and ours[-1][0].min() < 0


def test_every_game_is_rendered():
    envs, _ = started(count=2, render_mode="ansi")
    assert envs.render() == (str(envs.view(0)), str(envs.view(1)))


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(threads, "SMALLEST_PART", 2)


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        (CROSS, {"opponent": "random"}),
        (CROSS, {"opponent": Echo()}),
        (SOLITAIRE, {"autoreset_mode": SAME}),
    ],
)
def test_threads_change_nothing(env_id, options, small_parts):
    one, three = (started(env_id, 7, threads=count, **options) for count in (1, 3))
    assert_same(batch_transcript(*three, 50), batch_transcript(*one, 50))


def test_parts_cover_the_batch_and_run_at_once(small_parts):
    barrier = multiprocessing.Barrier(3, timeout=30)
    parts = threads.in_parts(lambda part: (barrier.wait(), part)[1], 7, 3)
    assert parts == [slice(0, 2), slice(2, 4), slice(4, 7)]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_threaded_copy_made_in_mid_game_plays_on_alike_and_apart(clone, small_parts):
    envs, info = started(threads=2)
    info = batch_transcript(envs, info, 5)[-1][-1]
    twin = clone(envs)
    assert_same(batch_transcript(envs, info, 50), batch_transcript(twin, info, 50))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_after_threads_ran_can_use_threads(small_parts):
    envs, info = started(threads=2)
    expected = batch_transcript(copy.deepcopy(envs), info, 5)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: assert_same(batch_transcript(envs, info, 5), expected), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_call_get_attr_and_set_attr_are_those_of_sync_vector_env():
    answers = []
    for envs in both(CROSS, 3, NEXT, render_mode="ansi"):
        envs.reset(seed=0)
        envs.set_attr("level", [1, 2, 3])
        names = ("action_masks", "view", "render", "observation_space", "action_space", "level")
        answers.append([envs.call("move_to_action", "end"), *map(envs.get_attr, names)])
        assert envs.render() == tuple(map(str, envs.call("view")))
        with pytest.raises(AttributeError):
            envs.call("nothing")
        with pytest.raises(ValueError, match="list or tuple"):
            envs.set_attr("level", [1, 2])
    assert all(type(answer) is tuple for answer in answers[0])
    assert_same(*answers)
    with pytest.raises(KingsCornerError, match="step the vector env itself"):
        both(CROSS, 3, NEXT)[0].call("step", 0)


@pytest.mark.parametrize("option", ["illegal", "players", "opponent", "reward"])
def test_set_attr_refuses_an_option_that_it_could_not_change(option):
    with pytest.raises(kc_env.OptionError, match=f"{option} cannot be set"):
        gym.make_vec(CROSS, 2).set_attr(option, "raise")


def test_a_sample_of_a_view_without_its_moves_claims_no_history():
    envs = gym.make_vec(CROSS, 300, seat=1)
    envs.reset(seed=0)
    game = envs.unwrapped.view(0).sample(0)
    game.play("end")
    with pytest.raises(kc_env.OptionError, match="keeps no moves"):
        _ = game.view().history
