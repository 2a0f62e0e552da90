"""Batches of histories, and agents with memory."""

import copy
import pickle
from functools import partial

import gymnasium as gym
import numpy as np
import pytest

import kc_env
from kc_env import AgentError, CrossGame, CrossView, Histories, OptionError, SolitaireGame
from kc_env.batch.replay import earlier_views
from kc_env.envs.sb3 import SB3VecEnv
from kc_env.stepper import Lineup, Stepper
from remembering import ByViews, Elephant
from tables import ALL_RULES, FORCED_PLAYS, SMALL_RULES, label

GAMES = [
    CrossGame(),
    CrossGame(3, draw="end", kings="forced"),
    CrossGame(4, plays="forced", hand_size=5),
    CrossGame(size="small"),
    SolitaireGame(removal="optional"),
]
each_game = pytest.mark.parametrize("rules", [game.rules for game in GAMES], ids=str)


def dealt(rules, players=None, count=4, target=None):
    lineup = Lineup(rules, players or [None] * rules.seats, target=target)
    stepper = Stepper([(lineup, count)], keep_moves=True)
    stepper.deal(stepper.everywhere, np.arange(count))
    return stepper


def random_positions(stepper):
    """Plays the stepper's games to their ends, and stops before each move."""
    bot, rng = kc_env.batch.players.Bot("random", stepper.spec.name), np.random.default_rng(0)
    while len(live := np.flatnonzero(stepper.to_move)):
        yield live
        stepper.play(
            live, bot.choose_batch(stepper.views[live], rng.integers(2**63, size=len(live)))
        )
    yield live


def unpadded(table):
    return [[entry for entry in row if entry != -1] for row in table.tolist()]


@each_game
def test_the_arrays_are_each_views_history_and_draws(rules):
    stepper = dealt(rules)
    for _ in random_positions(stepper):
        views = [stepper.view(game) for game in range(len(stepper))]
        for histories in (stepper.histories(stepper.everywhere), Histories.of(views)):
            assert unpadded(histories.seats) == [[s for s, _ in v.history] for v in views]
            assert unpadded(histories.moves) == [[m.code for _, m in v.history] for v in views]
            assert unpadded(histories.draws) == [list(view._draws) for view in views]
            assert histories.lengths.tolist() == [len(view.history) for view in views]
            some = histories[np.array([2, 0])]
            assert [v.information_state for v in some] == [
                views[i].information_state for i in (2, 0)
            ]


def test_events_begin_with_the_seats_own_last_move():
    game = CrossGame(3, seed=0, target=25)
    seen = []
    for _ in range(5):
        seen.append(game.view())
        game.play("end")
    events = Histories.of(
        [*seen, CrossGame(3, scores=(0, 3, 1)).view(), CrossGame().view()]
    ).events()
    assert unpadded(events.seats) == [[], [0], [0, 1], [0, 1, 2], [1, 2, 0], [], []]
    assert events.lengths.tolist() == [0, 1, 2, 3, 3, 0, 0]
    assert set(events.moves.ravel()) == {-1, kc_env.CrossMove.parse("end").code}
    assert events.begins_game.tolist() == [True, True, True, False, False, True, True]
    assert events.begins_match.tolist() == [True, True, True, False, False, False, False]


@pytest.mark.parametrize("rules", [*ALL_RULES, *FORCED_PLAYS, *SMALL_RULES], ids=label)
def test_a_view_alone_gives_the_seats_earlier_views(rules):
    stepper = dealt(rules, count=2, target=None if rules.seats == 1 else 12)
    seen = {}
    for live in random_positions(stepper):
        for game in live:
            view = stepper.view(game)
            past = seen.setdefault((game, stepper.tables["games"][game], view.seat), [])
            arrays, _, lengths = earlier_views(Histories.of([view]))
            assert list(zip(map(type(view), arrays[:, None]), lengths, strict=True)) == past
            past.append((view, len(view.history)))


@each_game
def test_a_batch_plays_as_single_views_do_and_asks_once_for_each_move(rules):
    agent = Elephant(rules.game)
    batched = dealt(rules, [agent] * rules.seats)
    assert agent.asked == batched.tables["moves"].sum()
    singly = dealt(rules, [ByViews(agent)] * rules.seats)
    assert np.array_equal(batched.log, singly.log)


class Witness(Elephant):
    """Checks that each memory that it is handed is what the view's own history gives."""

    def choose_with_history(self, histories, seeds):
        alone = [Elephant().recall(Histories.of([view]))[0] for view in histories]
        assert np.array_equal(self.recall(histories), alone)
        return super().choose_with_history(histories, seeds)


def test_no_memory_passes_between_seats():
    agent = Elephant()
    shared = dealt(CrossGame(3).rules, [agent] * 3)
    apart = dealt(CrossGame(3).rules, [Elephant() for _ in range(3)])
    assert np.array_equal(shared.log, apart.log)


def test_no_memory_passes_between_games():
    agent, rules = Elephant(), CrossGame().rules
    together = dealt(rules, [agent, "random"], count=3)
    alone = Stepper([(Lineup(rules, [agent, "random"]), 1)])
    for game in (2, 0, 1, 1):  # one after another at the same table
        alone.deal([0], [game])
        assert alone.record(0) == together.record(game)
    assert dealt(rules, [Witness(), "heuristic"], count=2, target=10).tables["games"].all()


def test_no_memory_depends_on_a_hidden_card():
    stepper, agent, rng = dealt(CrossGame(3).rules, count=1), Elephant(), np.random.default_rng(0)
    for _ in zip(range(40), random_positions(stepper), strict=False):
        view = stepper.view(0)
    twin = dealt(CrossGame(3).rules, count=1)
    deck = kc_env.cross.deduction.possible_deck(view, int(rng.integers(99)))
    twin.deal([0], [0], [deck])
    for _, move in view.history:
        agent.choose_with_history(twin.histories([0]), [0])
        twin.play([0], [move.code])
    assert not np.array_equal(twin.states["hands"], stepper.states["hands"])
    ours, theirs = stepper.histories([0]), twin.histories([0])
    for name in ("views", "moves", "seats", "lengths", "draws"):
        assert np.array_equal(getattr(ours, name), getattr(theirs, name))
    before = agent.asked
    carried = agent.recall(theirs)
    assert agent.asked == before and carried[0, 1] > 5
    assert np.array_equal(carried, agent.recall(ours))


class Mixture(kc_env.BatchAgent):
    """Hands each view to one of its agents, so that each misses some of the moves."""

    def __init__(self, *agents):
        self.agents = agents

    def choose_with_history(self, histories, seeds):
        moves = np.empty(len(histories), int)
        for number, agent in enumerate(self.agents):
            its = seeds % len(self.agents) == number
            moves[its] = agent.choose_with_history(histories[its], seeds[its])
        return moves


def test_agents_that_share_a_seat_each_remember_all_of_it():
    agents, rules = (Elephant(salt=1), Elephant(salt=2)), CrossGame().rules
    singly = (kc_env.batch.players.as_agent(ByViews(agent), "cross") for agent in agents)
    logs = [
        dealt(rules, [mixture, "heuristic"], count=3, target=10).log
        for mixture in (Mixture(*agents), Mixture(*singly))
    ]
    assert np.array_equal(*logs)


def test_the_same_seed_or_a_snapshot_played_differently_leaves_no_trace():
    stepper = dealt(CrossGame().rules, [None, Witness()], count=2)
    start = stepper.snapshot()
    for again in (lambda: stepper.restore(start), lambda: stepper.deal([0, 1], [0, 1])):
        for _ in zip(range(6), random_positions(stepper), strict=False):
            pass
        again()
        for _ in range(3):
            stepper.play([0, 1], [kc_env.CrossMove.parse("end").code] * 2)


def play_on(envs, steps):
    seen = []
    for _ in range(steps):
        masks = np.asarray(envs.unwrapped.action_masks())
        seen.append(np.array(envs.step(masks.argmax(1))[0]))
    return np.array(seen)


@pytest.mark.parametrize("name", ["KingsCorner-v0", "KingsCornerMatch-v0"])
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda e: pickle.loads(pickle.dumps(e))])
def test_an_env_and_its_copy_go_on_alike(name, duplicate):
    envs, singly = (
        gym.make_vec(name, 2, opponent=agent, players=3)
        for agent in (Elephant(), ByViews(Elephant()))
    )
    for each in (envs, singly):
        each.reset(seed=0)
    assert np.array_equal(play_on(envs, 10), play_on(singly, 10))
    twin, expected = duplicate(envs), play_on(singly, 40)
    assert np.array_equal(play_on(envs, 40), expected)
    assert np.array_equal(play_on(twin, 40), expected)


def test_every_form_of_env_seats_one():
    def observations(make, start, agent):
        env = make("KingsCorner-v0", opponent=agent)
        start(env)
        seen = []
        for _ in range(60):
            seen.append(env.step(env.unwrapped.action_masks().argmax(-1))[0].tolist())
            if make is gym.make and env.unwrapped.view().is_over:
                return np.array(seen)
        return np.array(seen)

    for make, start in (
        (gym.make, lambda env: env.reset(seed=0)),
        (partial(gym.make_vec, num_envs=2, device="cpu"), lambda env: env.reset(seed=0)),
        (partial(SB3VecEnv, num_envs=2), lambda env: (env.seed(0), env.reset())),
    ):
        seen = [observations(make, start, each) for each in (Elephant(), ByViews(Elephant()))]
        assert np.array_equal(*seen)


def test_an_env_that_starts_from_a_game_in_progress():
    game = CrossGame(seed=1)
    for _ in range(8):
        game.play(game.legal_moves()[0])
    env = gym.make("KingsCorner-v0", opponent=Witness())
    typed = kc_env.parse_position(str(game.view()))
    env.reset(seed=0, options={"game": game})
    for _ in range(3):
        env.step(env.unwrapped.move_to_action("end"))

    # The opponent's earlier cards are unknown in a sample, so it starts afresh, and goes on.
    agent = Elephant()
    env = gym.make("KingsCorner-v0", opponent=agent)
    for view in (game.view(), typed):
        env.reset(seed=0, options={"game": view.sample(0)})
        before, agent.asked = len(env.unwrapped.view().history), 0
        for _ in range(4):
            env.step(env.unwrapped.move_to_action("end"))
        assert agent.asked == len(env.unwrapped.view().history) - before - 4


def test_a_position_without_its_past_starts_from_the_initial_memory():
    game, agent = CrossGame(seed=1), Elephant()
    for _ in range(6):
        game.play("end")
    later = kc_env.parse_position(str(game.view())).sample(0)
    for _ in range(2):
        later.play("end")
    for view in (CrossView(game.view().array), later.view(), game.view(1).sample(0).view()):
        assert agent.recall(Histories.of([view])).tolist() == [[1, 0]]
        assert agent.choose(view) in view.legal_moves()


@each_game
def test_a_history_that_lacks_its_start_gives_no_earlier_views(rules):
    stepper, kind = dealt(rules), dealt(rules).spec.view
    for live in random_positions(stepper):
        for view in map(stepper.view, live):
            cuts = range(1, len(view.history), 7)
            cut = [kind._trusted(view.array, view._moves[n:], view._draws) for n in cuts]
            assert not cut or not len(earlier_views(Histories.of(cut)).views)


def test_what_cannot_work_is_refused():
    view = CrossGame(seed=0).view()
    with pytest.raises(AgentError, match="has a memory of the game, which an array of views lacks"):
        Elephant().choose_batch(view.array, [0])
    for given, cause in (
        (np.array([448]), r"must give \(moves, memory\)"),
        ((np.array([448]), np.zeros(2, int)), r"of shape \(1, 2\), not int64 of shape \(2,\)"),
        ((np.array([448]), np.zeros((1, 2))), "as int64 .*, not float64"),
        ((np.array([0]), np.zeros((1, 2), int)), "chose an illegal move"),
    ):
        agent = Elephant()
        agent.choose_with_memory = lambda *_, given=given: given
        with pytest.raises(AgentError, match=cause):
            agent.choose(view)
    for views in ([], view, [view, SolitaireGame().view()], [view.array]):
        with pytest.raises(OptionError, match="a list of one game's views"):
            Histories.of(views)
    with pytest.raises(OptionError, match=r"call view\(0\)"):
        Histories.of([view])[0]
    envs = gym.make_vec("KingsCorner-v0", 300)
    envs.reset(seed=0)
    with pytest.raises(OptionError, match="keeps no moves"):
        envs.unwrapped.histories()
