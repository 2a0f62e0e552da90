"""A network as an ONNX file, with the inputs and outputs of its torch module."""

import json
from typing import Any

import onnx
from onnx import numpy_helper, parser

from kc_agents.policy.features.rows import Layout
from kc_agents.policy.network import Network
from kc_env.core.files import PathLike, write_whole

FORMAT, VERSION = "kings-corner-onnx", 1

# In ONNX's own text syntax. A layer's tensors are called <layer>_weight and <layer>_bias.
_GRAPH = """
<ir_version: 8, opset_import: ["" : 18], producer_name: "kings-corner-rl">
policy (float[views, {position_size}] positions, float[rows, {move_size}] moves, int64[rows] owners)
    => (float[rows] log_probabilities, float[views] values)
<int64[1] flat = {{-1}}>
{{
    position = Gemm <transB = 1> (positions, position_weight, position_bias)
    summary0 = Relu(position)
    {trunk}
    chance = Gemm <transB = 1> (summary{depth}, chance_weight, chance_bias)
    chance_logits = Reshape(chance, flat)
    values = Sigmoid(chance_logits)

    context = Gemm <transB = 1> (summary{depth}, context_weight, context_bias)
    own_context = Gather(context, owners)
    move = Gemm <transB = 1> (moves, move_weight, move_bias)
    in_context = Add(move, own_context)
    hidden = Relu(in_context)
    scorer = Gemm <transB = 1> (hidden, scorer_weight, scorer_bias)
    scored = Relu(scorer)
    logit = Gemm <transB = 1> (scored, logit_weight, logit_bias)
    logits = Reshape(logit, flat)

    # A softmax over the rows of each view.
    count = Shape(values)
    lowest = ConstantOfShape <value = float[1] {{-3e38}}> (count)
    highest = ScatterElements <reduction = "max"> (lowest, owners, logits)
    own_highest = Gather(highest, owners)
    shifted = Sub(logits, own_highest)
    odds = Exp(shifted)
    zeros = ConstantOfShape(count)
    totals = ScatterElements <reduction = "add"> (zeros, owners, odds)
    own_total = Gather(totals, owners)
    log_total = Log(own_total)
    log_probabilities = Sub(shifted, log_total)
}}
"""
_TRUNK_LAYER = """
    trunk{i} = Gemm <transB = 1> (summary{i}, trunk{i}_weight, trunk{i}_bias)
    step{i} = Relu(trunk{i})
    summary{next} = Add(summary{i}, step{i})
"""


def save_onnx(network: Network, path: PathLike) -> None:
    """Its metadata names the game, the version of the features and their fields."""
    features, depth = network.features, network.shape.depth
    trunk = "".join(_TRUNK_LAYER.format(i=i, next=i + 1) for i in range(depth))
    sizes = {"position_size": features.position.size, "move_size": features.move.size}
    model = parser.parse_model(_GRAPH.format(trunk=trunk, depth=depth, **sizes))
    tensors = {name.replace(".", "_"): tensor for name, tensor in network.tensors.items()}
    used = {name for node in model.graph.node for name in node.input}
    model.graph.initializer.extend(
        numpy_helper.from_array(tensors[name], name) for name in sorted(used & tensors.keys())
    )
    metadata: dict[str, Any] = {
        "format": FORMAT,
        "version": str(VERSION),
        "game": network.game,
        "features": features.name,
        "position_fields": _fields(features.position),
        "move_fields": _fields(features.move),
    }
    onnx.helper.set_model_props(model, metadata)
    write_whole(path, model.SerializeToString())


def _fields(layout: Layout) -> str:
    return json.dumps({name: [span.start, span.stop] for name, span in layout.slices.items()})
