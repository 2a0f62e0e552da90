"""What users get of a network: its features, its predictions, and its twins in torch and ONNX."""

import json
import pickle

import numpy as np
import pytest
import torch

import kc_agents
from evaluating import write_weights
from kc_agents.policy.sparse import SparseLayer
from kc_env import CrossGame, KingsCornerError, SolitaireGame
from tables import CROSS_RULES, SOLITAIRE_RULES, live_views

RULES = {"cross": CROSS_RULES, "solitaire": SOLITAIRE_RULES}


@pytest.fixture(scope="module", params=["cross", "solitaire", "features-v2"])
def playing(request, tmp_path_factory):
    """A network, and views for it."""
    if request.param in RULES:
        agent = kc_agents.load("ppo", request.param)
    else:
        path = tmp_path_factory.mktemp("net") / "net.safetensors"
        agent = kc_agents.load(write_weights(path, features=request.param))
    return agent, live_views(RULES[agent.game], range(3))


def by_plain_numpy(tensors, features):
    """The logits and values, as docs/networks.md describes the network."""

    def layer(name, inputs):
        return inputs.astype(float) @ tensors[f"{name}.weight"].T + tensors[f"{name}.bias"]

    summary = layer("position", features.positions).clip(0)
    for i in range(sum(name.startswith("trunk") for name in tensors) // 2):
        summary += layer(f"trunk{i}", summary).clip(0)
    moves = layer("move", features.moves) + layer("context", summary)[features.owners]
    logits = layer("logit", layer("scorer", moves.clip(0)).clip(0))[:, 0]
    return logits, 1 / (1 + np.exp(-layer("chance", summary)[:, 0]))


def test_features_and_predictions_are_those_that_the_agent_plays_by(playing):
    agent, views = playing
    features, prediction = agent.features(views), agent.predict(views)
    logits, values = by_plain_numpy(agent.network.tensors, features)
    expected = np.zeros(prediction.probabilities.shape)
    expected[features.owners, features.codes] = np.exp(logits)
    expected /= expected.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(prediction.probabilities, expected, atol=1e-4)
    np.testing.assert_allclose(prediction.values, values, atol=1e-5)
    played = agent.choose_batch(views, np.zeros(len(views), np.uint64))
    assert np.array_equal(prediction.probabilities.argmax(axis=1), played)


@pytest.mark.parametrize("game", RULES)
def test_features_are_by_default_those_of_ppo(game):
    views = live_views(RULES[game], [0])
    np.testing.assert_equal(
        vars(kc_agents.features(views)), vars(kc_agents.load("ppo", game).features(views))
    )


def test_fields_are_named_and_a_version_can_be():
    views = [CrossGame(seed=1).view(), CrossGame(3, seed=2, plays="forced").view()]
    first, second = (kc_agents.features(views, f"features-v{n}") for n in (1, 2))
    assert (first.version, second.version) == ("features-v1", "features-v2")
    stock = first.positions[:, first.position_fields["stock"]][:, 0]
    assert (16 * stock).tolist() == [view.stock_size for view in views]
    assert second.positions[:, second.position_fields["plays_forced"]].tolist() == [[0], [1]]
    ends = first.moves[:, first.move_fields["end"]][:, 0]
    assert ends.tolist() == [views[0]._move(code).is_end for code in first.codes]
    assert np.array_equal(
        kc_agents.features(views[0], "features-v1").positions, first.positions[:1]
    )
    with pytest.raises(KingsCornerError, match="'features-v1', 'features-v2', not 'v9'"):
        kc_agents.features(views, "v9")
    with pytest.raises(KingsCornerError, match="views must be"):
        kc_agents.features([views[0], SolitaireGame(seed=1).view()])


def assert_agrees(agent, views, log_probabilities, values):
    features, prediction = agent.features(views), agent.predict(views)
    expected = prediction.probabilities[features.owners, features.codes]
    np.testing.assert_allclose(np.exp(log_probabilities), expected, rtol=0, atol=1e-4)
    np.testing.assert_allclose(values, prediction.values, rtol=0, atol=1e-4)


def test_torch_agrees_with_numpy_and_can_learn(playing):
    agent, views = playing
    features, before = agent.features(views), torch.get_rng_state()
    module = agent.to_torch()
    assert torch.equal(torch.get_rng_state(), before)
    outputs = module(*map(torch.from_numpy, (features.positions, features.moves, features.owners)))
    (outputs[0].mean() + outputs[1].mean()).backward()
    torch.optim.SGD(module.parameters(), 0.1).step()
    assert_agrees(agent, views, *(output.detach().numpy() for output in outputs))
    learned = module.export().tensors["position.weight"]
    assert np.isfinite(learned).all()
    assert not np.array_equal(learned, agent.network.tensors["position.weight"])


def test_the_round_trip_through_torch_gives_the_same_predictions(playing, tmp_path):
    agent, views = playing
    back = kc_agents.from_torch(torch.nn.Sequential(agent.to_torch().double()))
    back.save(tmp_path / "back.safetensors")
    for each in (back, kc_agents.load(tmp_path / "back.safetensors", None)):
        np.testing.assert_equal(vars(each.predict(views)), vars(agent.predict(views)))


def test_from_torch_takes_a_copy_of_the_tuned_weights():
    module, view = kc_agents.load("ppo").to_torch(), CrossGame(seed=1).view()
    before = kc_agents.from_torch(module)
    module.layers["chance"].bias.data += 1
    assert kc_agents.from_torch(module).predict(view).values > before.predict(view).values


def test_an_agent_from_torch_has_the_digest_of_the_file_that_it_saves(tmp_path):
    agent = kc_agents.from_torch(kc_agents.load("ppo-v1").to_torch())
    agent.save(tmp_path / "tuned.safetensors")
    assert agent.sha256 == kc_agents.load(tmp_path / "tuned.safetensors").sha256


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda module: module.state_dict(), "needs a module from to_torch"),
        (
            lambda module: torch.nn.Sequential(module, torch.nn.Linear(1, 1)),
            "no place for 1.weight",
        ),
        (lambda module: module.layers.update({"logit": torch.nn.Linear(3, 1)}), "logit.weight"),
        (lambda module: module.layers["logit"].bias.data.fill_(np.nan)[:0].tolist(), "finite"),
    ],
)
def test_from_torch_refuses_what_a_weights_file_cannot_hold(change, cause):
    module = kc_agents.load("ppo-v1").to_torch()
    with pytest.raises(KingsCornerError, match=cause):
        kc_agents.from_torch(change(module) or module)


def exported_by_torch(module, inputs, shapes, path):
    return torch.export.export(module, inputs, dynamic_shapes=shapes).module()


def exported_to_onnx(module, inputs, shapes, path):
    pytest.importorskip("onnxscript")
    torch.onnx.export(module.eval(), inputs, path, dynamic_shapes=shapes, verbose=False)
    session = pytest.importorskip("onnxruntime").InferenceSession(path)
    names = [each.name for each in session.get_inputs()]
    return lambda *tensors: map(
        torch.from_numpy, session.run(None, dict(zip(names, map(np.asarray, tensors), strict=True)))
    )


@pytest.mark.parametrize(
    "export", [exported_by_torch, pytest.param(exported_to_onnx, marks=pytest.mark.slow)]
)
def test_an_exported_torch_module_takes_any_batch(export, tmp_path):
    def inputs(views):
        features = agent.features(views)
        return tuple(map(torch.from_numpy, (features.positions, features.moves, features.owners)))

    agent, views = kc_agents.load("ppo"), [CrossGame(seed=seed).view() for seed in range(9)]
    count, rows = torch.export.Dim("views"), torch.export.Dim("rows")
    shapes = {0: count}, {0: rows}, {0: rows}
    exported = export(agent.to_torch(), inputs(views[:4]), shapes, tmp_path / "net.onnx")
    for some in (views, views[:1]):
        assert_agrees(agent, some, *(each.detach().numpy() for each in exported(*inputs(some))))


def test_onnx_agrees_with_numpy(playing, tmp_path):
    onnx, runtime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
    from kc_agents.interop.onnx import save_onnx

    agent, views = playing
    save_onnx(agent.network, path := tmp_path / "net.onnx")
    onnx.checker.check_model(path, full_check=True)
    session = runtime.InferenceSession(path)
    for some in (views, views[:1]):
        features = agent.features(some)
        inputs = {each.name: getattr(features, each.name) for each in session.get_inputs()}
        assert_agrees(agent, some, *session.run(["log_probabilities", "values"], inputs))
    metadata = session.get_modelmeta().custom_metadata_map
    fields = {name: slice(*ends) for name, ends in json.loads(metadata["move_fields"]).items()}
    assert (metadata["features"], fields) == (features.version, features.move_fields)


@pytest.mark.parametrize("outputs", [1, 31, 32, 100])
@pytest.mark.parametrize("inputs", [1, 63, 64, 65, 200])
def test_a_sparse_layer_is_a_matrix_product(inputs, outputs):
    random = np.random.default_rng(0)
    weight, bias, offsets = (
        random.normal(size=s) for s in ((outputs, inputs), outputs, (9, outputs))
    )
    rows = random.normal(size=(9, inputs)) * (random.random((9, inputs)) < np.c_[0:1:9j])
    layer, expected = SparseLayer(weight, bias), rows @ weight.T + bias
    np.testing.assert_allclose(layer(rows, False), expected, atol=1e-4)
    np.testing.assert_allclose(
        layer(rows, True, offsets, np.arange(9) // 2),
        (expected + offsets[np.arange(9) // 2]).clip(0),
        atol=1e-4,
    )
    assert np.array_equal(layer(rows[4:5], False), layer(rows, False)[4:5])
    assert layer(rows[:0], True).shape == (0, outputs)


def test_a_network_that_has_played_pickles_no_larger():
    agent = kc_agents.load("ppo-v1")
    fresh = pickle.dumps(agent)
    agent.predict(CrossGame(seed=1).view())
    assert len(pickle.dumps(agent)) == len(fresh)
