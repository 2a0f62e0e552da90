"""`kc export`."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, TypedDict

from kc_cli import options, results
from kc_cli.options import flag
from kc_cli.outputs import check_outputs

_EXTRAS = {"onnx": ("onnx",), "minari": ("minari", "h5py")}


class Episodes(TypedDict, total=False):
    deals: Annotated[int, flag("N", "Episodes in the dataset. [default: 1000]")]
    seed: Annotated[int, flag("S", "Chooses the deals. [default: 0]")]
    opponent: Annotated[str, flag("AGENT", "Who takes the other seats. [default: heuristic]")]
    encoding: Annotated[str, flag("compact|cards", "The dataset's observations and actions.")]


@options.expanded
def export(
    agent: options.Agent,
    *,
    onnx: Annotated[Path | None, flag("FILE", "Write the agent's network as ONNX.")] = None,
    minari: Annotated[str | None, flag("ID", "Write the agent's games as a dataset.")] = None,
    episodes: Episodes,
    games: options.Games,
    trust: options.Trust = False,
) -> None:
    """Write a network as ONNX, or an agent's games as a Minari dataset."""
    from kc_agents.policy.agent import PolicyAgent
    from kc_env import AgentError, OptionError
    from kc_env.core.errors import printable
    from kc_eval.entries import Entries

    rules: dict[str, Any] = dict(games)
    game, match = rules.pop("game", None), rules.pop("match", None)
    if (onnx is None) == (minari is None):
        raise OptionError("give either --onnx FILE or --minari ID")
    if onnx and (unused := [name for name in (*games, *episodes) if name != "game"]):
        name = unused[0].replace("_", "-")
        raise OptionError(f"--{name} is for the games of --minari, not for --onnx")
    if episodes.get("opponent") == "self":
        raise OptionError("--opponent must be an agent, since a dataset has one seat's moves")
    for package in _EXTRAS[extra := "onnx" if onnx else "minari"]:
        if find_spec(package) is None:
            raise OptionError(f'{package} is not installed: pip install "kings-corner-rl[{extra}]"')
    check_outputs(onnx=onnx)
    with results.progress_bar("episodes") as progress:
        (player,) = Entries.gather([agent], game, rules, match, trust).agents
        if onnx is None:
            from kc_agents.interop.minari import save_dataset

            folder = save_dataset(player, str(minari), progress, match, **episodes, **rules)
        elif isinstance(player, PolicyAgent):
            from kc_agents.interop.onnx import save_onnx

            save_onnx(player.network, onnx)
        else:
            raise AgentError(
                f"--onnx needs a network from kc train, such as ppo, not {player.name}"
            )
    print(f"kc: wrote {printable(str(onnx or folder))}", file=sys.stderr)
