"""The OpenSpiel game, and agents and policies as each other."""

import pickle
import random
from collections import Counter, defaultdict
from dataclasses import asdict

import numpy as np
import pytest
from scipy.stats import chisquare

import kc_eval
from kc_env import AgentError, CrossGame, IllegalMoveError, OptionError
from kc_env.core.cards import CARD_NAMES, CARD_NUMBERS
from kc_env.cross.options import CrossRules
from tables import FORCED_PLAYS, SMALL_RULES, label

pyspiel = pytest.importorskip("pyspiel", reason="needs the openspiel extra")

from open_spiel.python import policy as policies  # noqa: E402
from open_spiel.python.algorithms import exploitability, ismcts, mcts  # noqa: E402

from kc_env.envs.openspiel import as_agent, as_policy  # noqa: E402

every_game = pytest.mark.parametrize(
    "rules", [CrossRules(), FORCED_PLAYS[3], *SMALL_RULES], ids=label
)


def load(**options):
    return pyspiel.load_game("kings_corner", options)


def states(game, seed):
    """Every state of a random game, but for its chance nodes."""
    chance, state = random.Random(seed), game.new_initial_state()
    while not state.is_terminal():
        if not state.is_chance_node():
            yield state
        actions = state.legal_actions()
        state.apply_action(actions[-1] if chance.random() < 0.4 else chance.choice(actions))
    yield state


def chosen_cards(state):
    return tuple(CARD_NAMES[step.action] for step in state.full_history() if step.player < 0)


@every_game
def test_random_sim_test_passes(rules):
    pyspiel.random_sim_test(load(**asdict(rules)), num_sims=2, serialize=True, verbose=False)


@every_game
def test_it_plays_as_the_engine_does(rules):
    *_, last = states(load(**asdict(rules)), 1)
    cards = chosen_cards(last)
    rest = [card for card in CrossGame(**asdict(rules)).deck if card not in cards]
    game = CrossGame(deck=[*cards, *rest], **asdict(rules))
    for state in states(last.get_game(), 1):
        for _, move in state.view().history[len(game.moves) :]:
            game.play(move)
        assert state.legal_actions() == sorted(move.code for move in game.legal_moves())
        for seat in range(rules.players):
            assert state.view(seat).information_state == game.view(seat).information_state
    returns = np.array(last.returns())
    assert tuple(np.flatnonzero(returns == returns.max())) == game.outcome.winners


def test_a_size_is_a_parameter_and_bad_ones_are_refused():
    assert load(size="small", plays="forced").rules == CrossGame(size="small", plays="forced").rules
    assert pickle.loads(pickle.dumps(load(size="tiny"))).rules.size == "tiny"
    with pytest.raises(OptionError, match="size 'tiny' has sides=1, not 2"):
        load(size="tiny", sides=2)


@pytest.mark.parametrize("size", CrossRules.sizes)
def test_a_size_is_never_contradicted_even_by_the_full_games_value(size):
    game = load(size=size)
    assert pyspiel.load_game(str(game)).rules == game.rules == CrossGame(size=size).rules
    for name, value in CrossRules.sizes[size].items():
        assert game.get_parameters()[name] == value
        with pytest.raises(OptionError, match=f"size '{size}' has {name}="):
            load(size=size, **{name: getattr(CrossRules(), name)})


def test_an_illegal_action_is_refused():
    state = load(size="tiny").new_initial_state()
    with pytest.raises(IllegalMoveError, match="not in the stock"):
        state.apply_action(CARD_NUMBERS["AS"])
    with pytest.raises(IllegalMoveError, match="AS is not in your hand"):
        next(states(load(size="tiny"), 0)).apply_action(0)


def test_strings_and_tensors_tell_apart_exactly_what_a_seat_can():
    game, seen = load(size="tiny", draw="end"), set()
    for seed in range(300):
        for state in states(game, seed):
            for seat in range(2):
                tensor = np.array(state.information_state_tensor(seat), bool).tobytes()
                key = state.view(seat).information_state
                seen.add((key, state.information_state_string(seat), tensor))
    assert all(len({forms[i] for forms in seen}) == len(seen) for i in range(3))


@every_game
def test_a_resampled_state_is_one_that_the_seat_cannot_tell_from_the_real_one(rules):
    sampler = random.Random(0).random
    for number, state in enumerate(states(load(**asdict(rules)), 2)):
        if number % 7 == 0 or rules.ranks < 7 or state.is_terminal():
            seat = number % rules.players
            other = state.resample_from_infostate(seat, sampler)
            assert other.information_state_string(seat) == state.information_state_string(seat)
            assert other.returns() == state.returns()


@pytest.mark.parametrize("kings", ["optional", "forced"])
def test_resampling_is_uniform_over_the_deals_that_the_moves_allow(kings):
    game = load(ranks=4, suits=2, hand_size=1, sides=1, kings=kings)
    moves = ["10S", "JS", "QS", "10H", "end", "JH", "JH N", "end", "QH"]

    def replay(names):
        state = game.new_initial_state()
        for name in names:
            legal = {state.action_to_string(action): action for action in state.legal_actions()}
            if name not in legal:
                return None
            state.apply_action(legal[name])
        return state

    possible = defaultdict(int)
    for dealt in CARD_NAMES[36::2]:
        for drawn in CARD_NAMES[36::2]:
            if state := replay([moves[0], dealt, *moves[2:5], drawn, *moves[6:]]):
                possible[chosen_cards(state)] += 1
    assert len(possible) == (2 if kings == "forced" else 6)
    state, sampler = replay(moves), random.Random(0).random
    counts = Counter(chosen_cards(state.resample_from_infostate(0, sampler)) for _ in range(600))
    assert counts.keys() == possible.keys() and chisquare(list(counts.values())).pvalue > 0.001


def test_ismcts_plays_it():
    game, chance = load(size="small"), np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(
        game, mcts.RandomRolloutEvaluator(1, chance), 2.0, 10, random_state=chance
    )
    state = next(states(game, 0))
    assert bot.step(state) in state.legal_actions()


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["random", "heuristic", "solved"])
def test_openspiel_finds_the_same_exploitability(agent):
    rules = {"size": "tiny", "plays": "forced"}
    game = load(**rules)
    theirs = exploitability.exploitability(game, as_policy(game, agent))
    assert 2 * kc_eval.exploitability(agent, **rules).share - 1 == pytest.approx(theirs, abs=1e-9)


def test_a_policy_plays_as_an_agent():
    rules = {"size": "tiny", "plays": "forced"}
    game = load(**rules)
    for policy, name in (
        (policies.UniformRandomPolicy(game), "random"),
        (as_policy(game, "solved"), "solved"),
    ):
        found = kc_eval.exploitability(as_agent(policy), **rules)
        assert found.seats == pytest.approx(kc_eval.exploitability(name, **rules).seats)
    agent = pickle.loads(pickle.dumps(as_agent(policies.UniformRandomPolicy(game))))
    assert kc_eval.evaluate(agent, deals=20, **rules).games == 40
    with pytest.raises(AgentError, match="is a policy for kings_corner"):
        kc_eval.evaluate(agent, size="small")
