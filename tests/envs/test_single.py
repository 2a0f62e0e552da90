import copy
import pickle
import warnings
from dataclasses import asdict

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

import kc_env
from kc_env import AgentError, IllegalMoveError, KingsCornerError, OptionError
from kc_env.batch.players import Bot
from stepping import (
    CROSS,
    IDS,
    MATCH,
    SOLITAIRE,
    Echo,
    assert_same,
    choose,
    early_loss,
    started,
    transcript,
)
from tables import ALL_RULES, FORCED_PLAYS, label, new_game

every_id = pytest.mark.parametrize("env_id", IDS)


@every_id
@pytest.mark.parametrize("options", [{}, {"encoding": "cards", "observation_key": "observations"}])
def test_gymnasiums_checker_passes_with_no_warning_of_its_own(env_id, options):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", ".*is masked out")  # it samples without the mask
        check_env(gym.make(env_id, **options).unwrapped)


@pytest.mark.parametrize("encoding", ["compact", "cards"])
@pytest.mark.parametrize("rules", ALL_RULES + FORCED_PLAYS[::2], ids=label)
def test_whole_games_are_the_game_classs_games(rules, encoding):
    env = gym.make(
        CROSS if rules.game == "cross" else SOLITAIRE, encoding=encoding, **asdict(rules)
    )
    heuristic, rng, seed = Bot("heuristic", rules.game), np.random.default_rng(0), 3
    (observation, info), game = env.reset(seed=seed), new_game(rules, seed=seed)
    seat, reward, terminated = env.unwrapped.view().seat, 0.0, False
    while True:
        while not game.outcome and game.seat != seat:
            game.play(heuristic.choose(game.view()))
        mask = info["action_mask"]
        assert env.unwrapped.view() == game.view(seat)
        assert observation in env.observation_space
        assert (observation.dtype, mask.dtype) == (np.int8, np.int8)
        assert_same(env.get_wrapper_attr("action_masks")(), mask)
        assert terminated == bool(game.outcome) == (not mask.any())
        if terminated:
            break
        assert reward == 0
        action = kc_env.sample_actions(mask, rng)
        move = game.play(env.unwrapped.action_to_move(action))
        assert env.unwrapped.move_to_action(str(move)) == action
        observation, reward, terminated, truncated, info = env.step(action)
        assert (type(reward), type(terminated)) == (float, bool)
        assert truncated is info["illegal"] is False
    winners, loss = game.outcome.winners, -1 if rules.game == "cross" else 0
    assert reward == ((len(winners) == 1) if seat in winners else loss)


@every_id
def test_masks_suit_gymnasiums_sampler_and_no_array_is_reused(env_id):
    env = gym.make(env_id)
    observation, info = env.reset(seed=0)
    kept = copy.deepcopy((observation, info))
    mask = env.unwrapped.action_masks()
    action = env.action_space.sample(mask=mask)
    mask[:] = 0
    assert not env.step(action)[-1]["illegal"]
    assert_same((observation, info), kept)
    assert not hasattr(env, "action_masks")  # which is why the docs name get_wrapper_attr


@every_id
def test_a_seed_fixes_every_later_game_and_no_seed_fixes_none(env_id):
    assert_same(*(transcript(*started(env_id, 5), 120) for _ in range(2)))
    assert len({str(transcript(*started(env_id, None), 20)) for _ in range(3)}) == 3


def test_the_seat_is_drawn_for_each_game_unless_it_is_given():
    def seats(**options):
        env = gym.make(CROSS, players=3, **options).unwrapped
        return {(env.reset(seed=seed), env.view().seat)[1] for seed in range(30)}

    assert (seats(), seats(seat=2)) == ({0, 1, 2}, {2})


def test_a_list_of_opponents_sits_in_order_of_play_after_the_learner():
    class Watcher(Echo):
        def choose(self, view):
            self.seat = view.seat
            return "end"

    watchers = [Watcher(), Watcher()]
    env, _ = started(CROSS, players=3, seat=1, opponent=watchers)
    env.step(env.move_to_action("end"))
    assert [watcher.seat for watcher in watchers] == [2, 0]


def test_an_agent_in_python_plays_as_its_compiled_twin():
    played = [transcript(*started(CROSS, opponent=each), 80) for each in (Echo(), "heuristic")]
    assert_same(*played)


@pytest.mark.parametrize("opponent", ["heuristic", Echo()], ids=["compiled", "python"])
def test_reset_passes_over_a_game_that_ends_before_the_first_turn(opponent):
    env, info = started(CROSS, early_loss(), seat=1, opponent=opponent)
    assert info["action_mask"].any() and not env.view().is_over


@every_id
def test_a_given_deck_is_dealt(env_id):
    game = kc_env.CrossGame(seed=9, target=25 if env_id == MATCH else None)
    game = kc_env.SolitaireGame(seed=9) if env_id == SOLITAIRE else game
    env, _ = started(env_id, **{} if env_id == SOLITAIRE else {"seat": 0})
    for deck in (list(game.deck), ", ".join(game.deck).lower()):
        env.reset(options={"deck": deck})
        assert env.view() == game.view()


DECK = kc_env.CrossGame(seed=0).deck


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda env: env.step(-1), "action must be a whole number from 0 to 260, not -1"),
        (lambda env: env.step(261), "from 0 to 260, not 261"),
        (lambda env: env.step(2**70), "from 0 to 260"),
        (lambda env: env.step(260.0), "not 260.0"),
        (lambda env: env.step(True), "not True"),
        (lambda env: env.step("end"), "not 'end'"),
        (lambda env: env.step(None), "not None"),
        (lambda env: env.step(np.array([260, 260])), "action must be"),
        (lambda env: env.step(9), r"action 9 is masked out: the legal actions are .*260 \(end\)"),
        (lambda env: env.action_to_move(9), "action 9 is masked out"),
        (lambda env: env.move_to_action("AS NW"), "AS"),
        (lambda env: env.reset(seed=-1), "seed must be a whole number from 0"),
        (lambda env: env.reset(options={"deck": DECK[1:]}), f"has 51 and lacks {DECK[0]}"),
        (lambda env: env.reset(options="deck"), "options must be a dict"),
        (
            lambda env: env.reset(
                seed=1, options={"deck": kc_env.CrossGame(seed=early_loss()).deck}
            ),
            "ends before seat 1's first turn",
        ),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(call, message):
    env, info = started(CROSS, seat=1, illegal="raise")
    with pytest.raises(KingsCornerError, match=message):
        call(env)
    assert_same(transcript(env, info, 60), transcript(*started(CROSS, seat=1), 60))


@pytest.mark.parametrize(
    ("env_id", "options", "message"),
    [
        (CROSS, {"players": 5}, "players must be 2, 3 or 4, not 5"),
        (CROSS, {"opponent": "clever"}, "'clever': choose random, heuristic, patient, .*ppo"),
        (CROSS, {"opponent": None}, "opponent must be a name"),
        (CROSS, {"opponent": 3}, "3 is not an agent"),
        (CROSS, {"opponent": Echo}, "pass an instance"),
        (CROSS, {"opponent": Bot("random", "solitaire")}, "plays the solitaire game"),
        (CROSS, {"opponent": ["random"], "players": 3}, "a list of 2 for a table of 3"),
        (CROSS, {"seat": 2}, "seat must be 0 or 1, not 2"),
        (CROSS, {"encoding": "big"}, "'compact', 'cards', not 'big'"),
        (CROSS, {"illegal": "ignore"}, "'forfeit', 'raise', not 'ignore'"),
        (CROSS, {"draw": "never"}, "'start', 'end', not 'never'"),
        (CROSS, {"observation_key": "o"}, "'observation', 'observations', 'obs', not 'o'"),
        (CROSS, {"reward": "cards"}, "'win', 'points', 'shaped', not 'cards'"),
        (CROSS, {"history": -1}, "history must be a whole number from 0 to 500, not -1"),
        (CROSS, {"target": 25}, "no option 'target'"),
        (MATCH, {"target": 0}, "a match's target must be a whole number from 1 to 1,000, not 0"),
        (MATCH, {"target": None}, "a match's target must be"),
        (SOLITAIRE, {"reward": "points"}, "the solitaire has no points"),
        (CROSS, {"player": 3}, "no option 'player': choose from players, draw"),
        (SOLITAIRE, {"opponent": "random"}, "no option 'opponent': choose from win, removal"),
    ],
)
def test_a_wrong_option_is_named_with_the_valid_values(env_id, options, message):
    for make in (gym.make, gym.make_vec):
        with pytest.raises(KingsCornerError, match=message):
            make(env_id, **options)


def test_an_unknown_reset_option_warns():
    with pytest.warns(UserWarning, match="ignores the option 'dek'"):
        gym.make(CROSS).reset(options={"dek": DECK})


@pytest.mark.parametrize("action", [np.int8(3), np.uint64(3), np.array(3)], ids=repr)
def test_an_action_may_be_any_kind_of_whole_number(action):
    assert_same(*(started(SOLITAIRE, 1)[0].step(each) for each in (action, 3)))


@pytest.mark.parametrize(("env_id", "loss"), [(CROSS, -1), (SOLITAIRE, 0)])
def test_a_masked_out_action_forfeits_and_warns_once(env_id, loss):
    env = gym.make(env_id)
    with pytest.warns(UserWarning, match="forfeits the game") as caught:
        for seed in range(3):
            action = env.reset(seed=seed)[1]["action_mask"].argmin()
            _, reward, terminated, _, info = env.step(action)
            assert (reward, terminated, info["illegal"]) == (loss, True, True)
    assert len(caught) == 1


def test_a_game_is_stepped_only_between_its_reset_and_its_end():
    env = gym.make(CROSS).unwrapped
    for call in (lambda: env.step(0), env.action_masks, env.view):
        with pytest.raises(ResetNeeded):
            call()
    env.reset(seed=0)
    while not env.step(260)[2]:
        pass
    with pytest.raises(ResetNeeded, match="the game is over"):
        env.step(260)
    with pytest.raises(IllegalMoveError, match="the game is over"):
        env.action_to_move(260)


def test_reset_recovers_from_an_opponent_that_raised_and_its_hand_is_never_shown():
    opponent = Echo()
    env, _ = started(CROSS, seat=0, opponent=opponent, render_mode="ansi")
    opponent.fails = True
    with pytest.raises(AgentError, match="Echo raised RuntimeError: out of ideas"):
        env.step(260)
    for call in (lambda: env.step(260), env.action_masks, env.view, env.render):
        with pytest.raises(ResetNeeded, match="did not finish"):
            call()
    opponent.fails = False
    assert env.reset()[1]["action_mask"].any()
    info = env.reset(seed=4)[1]
    assert_same(transcript(env, info, 40), transcript(*started(CROSS, 4, seat=0), 40))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize(
    ("env_id", "options"),
    [(CROSS, {"players": 3, "opponent": ["random", Echo()]}), (SOLITAIRE, {})],
)
def test_a_copy_made_in_mid_game_plays_on_alike_and_apart(env_id, options, clone):
    env = gym.make(env_id, **options)
    info = transcript(env, env.reset(seed=2)[1], 3)[-1][-1]
    twin = clone(env)
    assert_same(transcript(env, info, 70), transcript(twin, info, 70))


@pytest.mark.parametrize("key", ["observation", "observations"])
def test_dict_observations_carry_the_mask(key):
    env = gym.make(CROSS, observation_key=key)
    (observation, info), (plain, _) = env.reset(seed=1), gym.make(CROSS).reset(seed=1)
    assert_same(observation, {key: plain, "action_mask": info["action_mask"]})
    assert observation in env.observation_space


@every_id
def test_text_renders_show_the_learners_view(env_id, capsys):
    env, _ = started(env_id, render_mode="ansi")
    assert env.render() == str(env.view())
    started(env_id, render_mode="human")
    assert capsys.readouterr().out.strip("\n") == env.render()


def test_a_wrong_or_missing_render_mode_is_named():
    with (
        pytest.warns(UserWarning),
        pytest.raises(OptionError, match="'ansi', 'human', 'rgb_array'"),
    ):
        gym.make(CROSS, render_mode="svg")
    with pytest.warns(UserWarning, match="needs a render_mode"):
        assert started(CROSS)[0].render() is None


@every_id
def test_record_video_writes_the_pictures(env_id, tmp_path):
    from moviepy import VideoFileClip

    env = gym.make(env_id, render_mode="rgb_array")
    env = gym.wrappers.RecordVideo(env, str(tmp_path / "videos"))
    info, pictures = env.reset(seed=0)[1], [env.unwrapped.render()]
    for step in range(2):
        info = env.step(choose(info["action_mask"], step))[-1]
        pictures.append(env.unwrapped.render())
    env.close()
    (path,) = (tmp_path / "videos").glob("*.mp4")
    with VideoFileClip(str(path)) as clip:
        frames = list(clip.iter_frames())
    assert len(frames) == 3 and not np.array_equal(pictures[0], pictures[2])
    for frame, picture in zip(frames, pictures, strict=True):
        assert np.abs(frame.astype(np.int16) - picture).mean() < 4
