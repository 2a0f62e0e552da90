import sys
from pathlib import Path

import numpy as np
import pytest

import kc_agents
from evaluating import write_run
from kc_agents.loading.names import NETWORKS
from kc_env import AgentError, CrossGame


@pytest.fixture
def minari(folder, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(folder / "datasets"))
    return pytest.importorskip("minari")


def test_the_onnx_file_is_the_agents_network(kc, folder):
    runtime = pytest.importorskip("onnxruntime")
    assert kc("export", "ppo", "--onnx", "out/ppo.onnx").status == 0
    agent, view = kc_agents.load("ppo"), CrossGame(seed=1).view()
    features = agent.features(view)
    inputs = {name: getattr(features, name) for name in ("positions", "moves", "owners")}
    log_probabilities, values = runtime.InferenceSession("out/ppo.onnx").run(None, inputs)
    assert features.codes[log_probabilities.argmax()] == agent.choose(view).code
    assert values == pytest.approx(agent.predict(view).values, abs=1e-4)
    assert "needs a network" in kc("export", "sharp", "--onnx", "sharp.onnx").refusal


@pytest.mark.parametrize(
    ("name", "flags", "options"),
    [
        ("ppo", ["--players", 3, "--opponent", "sharp"], {"players": 3, "opponent": "sharp"}),
        ("patient", ["--match", 5, "--plays", "forced"], {"target": 5, "plays": "forced"}),
        ("counter", ["--encoding", "cards"], {"encoding": "cards"}),
    ],
)
def test_a_dataset_holds_the_agents_episodes_and_they_replay(kc, minari, name, flags, options):
    ran = kc("export", name, "--minari", "kc/games-v0", "--deals", 3, *flags)
    assert (ran.status, ran.out) == (0, "")
    dataset, agent = minari.load_dataset("kc/games-v0"), kc_agents.load(name, None)
    assert dataset.total_episodes == 3
    assert list(minari.list_local_datasets()) == ["kc/games-v0"]
    assert dataset.env_spec.kwargs.items() >= options.items()
    env, seeds = dataset.recover_environment(), dataset.storage.get_episode_metadata(range(3))
    for episode, metadata in zip(dataset, seeds, strict=True):
        assert metadata["seed"] < 2**63  # not an evaluation's deal
        observation, info = env.reset(seed=int(metadata["seed"]))
        for step, action in enumerate(episode.actions):
            assert np.array_equal(episode.observations[step], observation)
            assert np.array_equal(episode.infos["action_mask"][step], info["action_mask"])
            assert action == env.unwrapped.move_to_action(agent.choose(env.unwrapped.view()))
            observation, reward, is_over, _, info = env.step(action)
            assert (episode.rewards[step], episode.terminations[step]) == (reward, is_over)
        assert is_over


def test_a_dataset_is_never_replaced_or_left_half_made(kc, folder, minari):
    assert kc("export", "random", "--minari", "games-v0", "--deals", 2).status == 0
    assert "already" in kc("export", "patient", "--minari", "games-v0", "--deals", 10**7).refusal
    (folder / "bot.py").write_text("def bot(view): raise RuntimeError('no idea')")
    assert "no idea" in kc("export", "bot.py:bot", "--minari", "games-v1").refusal
    assert [path.name for path in (folder / "datasets").iterdir()] == ["games-v0"]
    assert minari.load_dataset("games-v0").total_episodes == 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "either --onnx FILE or --minari ID"),
        (["--onnx", "a", "--minari", "a-v0"], "either --onnx FILE or --minari ID"),
        (["--onnx", "a", "--deals", 5], "--deals is for the games of --minari"),
        (["--minari", "../up-v0"], "a Minari id looks like"),
        (["--minari", "unversioned"], "a Minari id looks like"),
        (["--minari", "a-v0", "--deals", 0], "deals must be"),
        (["--minari", "a-v0", "--encoding", "pixels"], "encoding must be"),
        (["--minari", "a-v0", "--opponent", "self"], "--opponent must be an agent"),
    ],
)
def test_a_wrong_flag_is_refused(kc, minari, flags, cause):
    assert cause in kc("export", "ppo", *flags).refusal


@pytest.mark.parametrize("extra", ["onnx", "minari"])
def test_without_the_extra_it_says_what_to_install(kc, monkeypatch, extra):
    monkeypatch.setitem(sys.modules, extra, None)
    assert (
        f'pip install "kings-corner-rl[{extra}]"' in kc("export", "ppo", f"--{extra}=a-v0").refusal
    )


def replays(dataset, **options):
    env, seeds = (
        dataset.recover_environment(**options),
        dataset.storage.get_episode_metadata([0, 1]),
    )
    for episode, metadata in zip(dataset, seeds, strict=True):
        env.reset(seed=int(metadata["seed"]))
        for action, observation in zip(episode.actions, episode.observations[1:], strict=True):
            if not np.array_equal(env.step(action)[0], observation):
                return False
    return True


def test_a_dataset_keeps_its_opponents_weights_wherever_it_goes(kc, folder, minari, monkeypatch):
    write_run(folder / "opp", seed=1)
    digest = kc_agents.load("opp").sha256
    assert kc("export", "patient", "--minari=a-v0", "--deals=2", "--opponent=opp").status == 0
    write_run(folder / "opp", seed=2)
    (folder / "datasets").rename(folder / "moved")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(folder / "moved"))
    dataset = minari.load_dataset("a-v0")
    assert dataset.storage.metadata["opponent_sha256"] == digest
    assert replays(dataset)
    assert not replays(dataset, opponent="./opp")


def test_a_dataset_keeps_the_network_that_ppo_stood_for(kc, minari, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setitem(NETWORKS, "cross", ("ppo-v1",))
        assert kc("export", "patient", "--minari=a-v0", "--deals=2", "--opponent=ppo").status == 0
    assert replays(minari.load_dataset("a-v0"))
    assert not replays(minari.load_dataset("a-v0"), opponent="ppo-v2")


def test_a_dataset_refuses_an_opponent_whose_code_has_changed(kc, folder, minari):
    (folder / "bot.py").write_text("def bot(view): return view.legal_moves()[0]")
    assert kc("export", "patient", "--minari=a-v0", "--deals=2", "--opponent=bot:bot").status == 0
    assert replays(minari.load_dataset("a-v0"))
    (folder / "bot.py").write_text("def bot(view): return view.legal_moves()[-1]")
    with pytest.raises(AgentError, match="bot:bot has changed since the dataset was made"):
        replays(minari.load_dataset("a-v0"))


@pytest.mark.slow
@pytest.mark.parametrize("flags", [["--opponent=ppo"], ["--match=5"], ["--game=solitaire"]])
def test_torchrl_samples_a_dataset_as_the_docs_load_it(kc, folder, minari, flags, monkeypatch):
    pytest.importorskip("torchrl")
    monkeypatch.setattr("torchrl.data.datasets.minari_data._get_root_dir", lambda _: folder / "rl")
    name, example = "kings-corner/ppo-v0", {}
    assert kc("export", "heuristic", "--minari", name, "--deals=2", *flags).status == 0
    page = (Path(__file__).parents[2] / "docs" / "networks.md").read_text("utf-8")
    exec(page.partition("```py\n")[2].partition("```")[0], example)
    batch, stored = example["batch"], example["replay"][:]
    assert batch["info", "action_mask"][range(len(batch)), batch["action"]].all()
    observations = [episode.observations[:-1] for episode in minari.load_dataset(name)]
    assert np.array_equal(stored["observation"], np.concatenate(observations))
