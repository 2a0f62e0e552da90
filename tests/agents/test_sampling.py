import pickle

import numpy as np
import pytest

import kc_agents
import kc_eval
from evaluating import write_weights
from kc_agents.loading.names import load_as_of
from kc_env import AgentError, CrossGame
from kc_env.kernels import streams


@pytest.mark.parametrize("temperature", [0.5, 1, 4])
def test_moves_are_drawn_from_the_tempered_policy(tmp_path, temperature):
    file, view = write_weights(tmp_path / "net.safetensors"), CrossGame(seed=1).view()
    wanted = kc_agents.load(file).predict(view).probabilities[0] ** (1 / temperature)
    wanted /= wanted.sum()
    agent = pickle.loads(pickle.dumps(kc_agents.load(f"{file}:temperature={temperature}")))
    np.testing.assert_allclose(agent.probabilities_batch(view.array)[0], wanted, atol=1e-5)
    moves = agent.choose_batch(np.repeat(view.array, 4000), streams.spawn(0, 4000))
    np.testing.assert_allclose(np.bincount(moves, minlength=len(wanted)) / 4000, wanted, atol=0.03)
    assert len(set(moves)) > 1
    assert wanted[moves].all()


def test_a_sampling_network_is_repeatable_and_named_for_its_temperature():
    one, other = (kc_eval.evaluate("ppo:temperature=20", "ppo", deals=20, workers=1) for _ in "12")
    assert one == other
    assert one.share < 0.4
    assert (one.agent.name, one.agent.sha256) == ("ppo:temperature=20", one.opponents[0].sha256)


def test_the_name_is_read_as_other_names_are(tmp_path):
    assert kc_agents.load("PPO: Temperature = 1.0", "solitaire").name == "ppo:temperature=1"
    assert kc_agents.load("ppo:temperature=0").name == "ppo"
    older = load_as_of("ppo-v1", "ppo:temperature=1", "cross")
    assert older.sha256 == kc_agents.load("ppo-v1").sha256
    (tmp_path / "own.py").write_text(
        "def bot(view, temperature): return view.legal_moves()[temperature]"
    )
    view = CrossGame(seed=1).view()
    assert (
        kc_agents.load(f"{tmp_path}/own.py:bot:temperature=1").choose(view) == view.legal_moves()[1]
    )


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *((f"ppo:temperature={text}", "must be a number") for text in ("-1", "nan", "hot", "")),
        *(
            (f"{name}:temperature=1", "only a plain network")
            for name in ("sharp", "expert", "random")
        ),
        ("expert:count=2,temperature=1", "only a plain network"),
        ("runs/absent:temperature=1", "no agent or file 'runs/absent'"),
    ],
)
def test_a_wrong_temperature_is_refused(name, cause):
    with pytest.raises(AgentError, match=cause):
        kc_agents.load(name)
