"""benchmarks/worth_of_aids.py: each seat knows what its aid gives it, and no more."""

import numpy as np
import pytest

import worth_of_aids
from aids import MEMORY, NONE, SIGHT, AidedGames, Known
from kc_agents.policy.choices import candidates
from kc_env import CrossGame
from kc_env.core.cards import KINDS
from kc_env.stepper import Lineup


def positions(aid, plays="optional"):
    games = AidedGames([(Lineup(CrossGame(3, plays=plays).rules, [None] * 3), 8)])
    games.aids[:] = aid
    games.deal(games.stepper.everywhere, np.arange(8))
    while len(live := np.flatnonzero(~games.stepper.over)):
        yield games, live
        games.play(live, candidates("cross", games.stepper.views[live]).firsts)


def inputs(known):
    features = known.features()
    return features.positions.tobytes(), features.moves.tobytes(), known.heard.tobytes()


@pytest.mark.parametrize("aid", [NONE, MEMORY, SIGHT])
def test_only_sight_depends_on_the_other_hands_and_nothing_on_the_stock(aid):
    for games, live in positions(aid):
        states, seen = games.stepper.states, inputs(games.known(live))
        before = states.copy()
        states["deck"] = states["deck"][:, ::-1]
        assert inputs(games.known(live)) == seen
        first, second = ((states["turn"][live] + other) % 3 for other in (1, 2))
        hands = states["hands"]
        hands[live, first], hands[live, second] = hands[live, second], hands[live, first]
        assert (inputs(games.known(live)) == seen) == (aid != SIGHT)
        assert (inputs(Known.unaided(games.stepper.views[live])) == seen) == (aid == NONE)
        states[:] = before


def test_under_forced_plays_a_seat_holds_no_kind_that_it_is_remembered_to_lack():
    deductions = 0
    for games, live in positions(MEMORY, "forced"):
        lacks = games.known(live).lacks == 1
        games.aids[:] = SIGHT
        holds = games.known(live).hands[..., None] >> 2 * np.arange(KINDS) & 0b11
        games.aids[:] = MEMORY
        assert not holds[lacks].any()
        deductions += lacks.sum()
    assert deductions > 1000


@pytest.mark.slow
def test_the_study_runs_and_no_aid_is_worth_nothing(tmp_path, capsys):
    worth_of_aids.main(steps=1, seeds=1, deals=8, out=tmp_path)
    assert capsys.readouterr().out.count("| forced |") == 3
    network = worth_of_aids.trained(0, 1, tmp_path)
    gains = worth_of_aids.worth(network, worth_of_aids.RULES[1], NONE, np.arange(20))
    assert gains == pytest.approx(0)
