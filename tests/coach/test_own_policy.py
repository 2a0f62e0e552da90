"""The expert over a user's own agent."""

import pickle

import numpy as np
import pytest

import kc_agents
from kc_agents import Expert, Prediction
from kc_agents.loading.names import is_built_in
from kc_agents.policy.choices import candidates
from kc_env import AgentError, BatchAgent, CrossGame, SolitaireGame

CODE = """
import kc_agents, kc_env

class Own(kc_env.BatchAgent):
    name = "own"

    def __init__(self, network="ppo"):
        self.network = kc_agents.load(network)

    def choose_batch(self, views, seeds):
        return self.network.choose_batch(views, seeds)

    def predict(self, views):
        return self.network.predict(views)
"""


class Own(BatchAgent):
    def __init__(self, game="cross", change=lambda views, found: found):
        self.game, self.network, self.change = game, kc_agents.load("ppo", game), change

    def predict(self, views):
        return self.change(views, self.network.predict(views))


@pytest.mark.parametrize("players", [2, 3])
def test_over_a_networks_predictions_it_plays_as_over_the_network(players):
    game, own, usual = CrossGame(players, seed=2), Expert(count=4, policy=Own()), Expert(count=4)
    while not game.outcome and len(game.moves) < 50:
        move = usual.choose(game.view())
        assert own.choose(game.view()) == move
        game.play(move)


def test_a_candidate_takes_the_probability_of_the_moves_that_are_like_it():
    def uniform(views, found):
        table = np.zeros_like(found.probabilities)
        table[0, [move.code for move in view.legal_moves()]] = 1 / len(view.legal_moves())
        return Prediction(table, found.values)

    views = (CrossGame(seed=seed).view() for seed in range(20))
    view = next(v for v in views if candidates("cross", v.array).counts[0] < len(v.legal_moves()))
    guide = Expert(policy=Own(change=uniform)).policy
    logits, _ = guide.judge(view.array, candidates("cross", view.array))
    assert np.exp(logits).sum() == pytest.approx(1)


@pytest.mark.parametrize("removal", ["forced", "optional"])
def test_in_the_solitaire_it_is_asked_only_about_views_with_a_move(removal):
    game = SolitaireGame(seed=1, **({"removal": removal} if removal == "optional" else {}))
    own, usual = (Expert("solitaire", count=64, policy=p) for p in (Own("solitaire"), "ppo"))
    while not game.outcome and len(game.moves) < 25:
        choices = candidates("solitaire", game.view().array)
        found = [each.appraise(game.view().array, choices).chances for each in (own, usual)]
        assert found[0] == pytest.approx(found[1], abs=0.03)
        game.play(own.choose(game.view()))


def test_it_is_found_by_name_and_pickles(tmp_path):
    (tmp_path / "own.py").write_text(CODE)
    name = f"expert:count=2:policy={tmp_path / 'own.py'}:Own:network=ppo-v1"
    expert, view = kc_agents.load(name), CrossGame(seed=5).view()
    assert expert.name.startswith("expert:count=2:policy=") and expert.sha256
    wanted = Expert(count=2, policy="ppo-v1").choose(view)
    assert expert.choose(view) == pickle.loads(pickle.dumps(expert)).choose(view) == wanted
    assert kc_agents.load("Expert: policy = ppo-v1").name == "expert:policy=ppo-v1"
    # A saved game loads built-in agents unasked, and must never run a user's code.
    assert is_built_in("expert:policy=ppo-v1") and not is_built_in(name)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda _, found: found.values, "must give a kc_agents.Prediction"),
        (lambda _, found: Prediction(found.probabilities[:, :9], found.values), "of shape"),
        (lambda _, found: Prediction(found.probabilities, found.values - 1), "from 0 to 1"),
        (lambda _, found: Prediction(found.probabilities * np.nan, found.values), "no number"),
        (lambda *_: 1 / 0, "raised ZeroDivisionError"),
    ],
)
def test_a_wrong_prediction_is_refused_with_its_cause(change, cause):
    with pytest.raises(AgentError, match=cause):
        Expert(count=1, policy=Own(change=change)).choose(CrossGame(seed=0).view())


def test_an_agent_that_predicts_nothing_is_refused():
    with pytest.raises(AgentError, match=r"heuristic gives none.*predict\(views\)"):
        kc_agents.load("expert:policy=heuristic")
