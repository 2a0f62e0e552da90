import numpy as np
import pytest

import kc_agents
import kc_eval
from kc_agents.search.solitaire.tree import views_of
from kc_env.core.cards import NO_CARD
from kc_env.kernels import streams
from kc_env.solitaire.view import SolitaireRules
from solitaire_players import luck_of_draws, play, results_of
from solitaire_positions import after, legal, played
from tables import SOLITAIRE_RULES, label


@pytest.fixture(scope="module")
def judge():
    return kc_agents.load("ppo", "solitaire")


@pytest.mark.parametrize("rules", SOLITAIRE_RULES, ids=label)
def test_the_luck_of_a_draw_averages_to_nothing(judge, rules):
    states = played(rules)[0]
    states = states[states["ending"] == 0]
    lucks, losses = [], 0
    for state in states[:: len(states) // 40, None]:
        move, counts = legal(state)[-1], state["to_come"][0]
        if after(state, move)["shown"][0] != NO_CARD:
            ranks = np.flatnonzero(counts)
            drawn = np.concatenate([after(state, move, rank) for rank in ranks])
            lucks.append(luck_of_draws(judge, views_of(drawn)))
            losses += np.count_nonzero(drawn["ending"])
            assert np.average(lucks[-1], weights=counts[ranks]) == pytest.approx(0, abs=1e-6)
    assert losses and np.concatenate(lucks).std() > 0.01


@pytest.mark.parametrize("name", ["ppo", "expert:count=64"])
def test_it_plays_the_games_of_kc_eval(judge, name):
    agent, seeds = kc_agents.load(name, "solitaire"), streams.evaluation_seeds(3, 250)
    games = play(agent, judge, SolitaireRules(), seeds)
    wins = kc_eval.evaluate(agent, None, deals=250, seed=3, keep="wins").records
    assert seeds[games["won"] == 1].tolist() == [record.seed for record in wins] != []
    raw, without_luck = results_of(games)
    assert without_luck.std() < raw.std() / 3
    assert (games["said"][games["won"] == 1, -1] > 0.9).all()
