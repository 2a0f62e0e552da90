"""`kc export`."""

from __future__ import annotations

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kc_cli import options, results
from kc_cli.outputs import check_outputs

if TYPE_CHECKING:
    from kc_env import BatchAgent

_EXTRAS = {"onnx": ("onnx",), "minari": ("minari", "h5py")}
_DEALS = 1000


def export(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help=options.AGENT_HELP)],
    onnx: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the agent's network as ONNX.")
    ] = None,
    minari: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Write the agent's games as a Minari dataset."),
    ] = None,
    deals: Annotated[
        int | None, typer.Option(metavar="N", help=f"Episodes in the dataset. [default: {_DEALS}]")
    ] = None,
    opponent: Annotated[
        str | None,
        typer.Option(metavar="AGENT", help="Who takes the other seats. [default: heuristic]"),
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(metavar="compact|cards", help="The dataset's observations and actions."),
    ] = None,
    game: results.Game = None,
    players: options.Players = None,
    draw: options.Draw = None,
    kings: options.Kings = None,
    plays: options.Plays = None,
    win: options.Win = None,
    removal: options.Removal = None,
    match: results.Match = None,
    seed: Annotated[
        int | None, typer.Option(metavar="S", help="Which deals are played. [default: 0]")
    ] = None,
    trust: options.Trust = False,
) -> None:
    """Write a network as ONNX, or an agent's games as a Minari dataset."""
    from kc_env import OptionError
    from kc_env.core.errors import printable
    from kc_eval.entries import Entries

    rules = options.given(players=players, draw=draw, kings=kings, plays=plays)
    rules |= options.given(win=win, removal=removal)
    settings = options.given(opponent=opponent, encoding=encoding)
    if (onnx is None) == (minari is None):
        raise OptionError("give either --onnx FILE or --minari ID")
    if onnx and (idle := rules | settings | options.given(deals=deals, seed=seed, match=match)):
        raise OptionError(f"--{next(iter(idle))} is for the games of --minari, not for --onnx")
    if opponent == "self":
        raise OptionError("--opponent must be an agent, since a dataset has one seat's moves")
    _require("onnx" if onnx else "minari")
    check_outputs(onnx=onnx)
    with results.progress_bar("episodes") as progress:
        entries = Entries.gather([agent], game, rules, match, trust)
        if onnx:
            _write_onnx(entries.agents[0], onnx)
        else:
            from kc_agents.interop.minari import save_dataset

            env_id = (
                "KingsCorner-v0" if entries.rules.game == "cross" else "KingsCornerSolitaire-v0"
            )
            if match:
                env_id, settings = "KingsCornerMatch-v0", settings | {"target": match}
            count = _DEALS if deals is None else deals
            folder = save_dataset(
                entries.agents[0], env_id, rules | settings, str(minari), count, seed or 0, progress
            )
    print(f"kc: wrote {printable(str(onnx or folder))}", file=sys.stderr)


def _require(extra: str) -> None:
    from kc_env import OptionError

    for package in _EXTRAS[extra]:
        if find_spec(package) is None:
            raise OptionError(f'{package} is not installed: pip install "kings-corner-rl[{extra}]"')


def _write_onnx(agent: BatchAgent, path: Path) -> None:
    from kc_agents.interop.onnx import save_onnx
    from kc_agents.policy.agent import PolicyAgent
    from kc_env import AgentError

    if not isinstance(agent, PolicyAgent):
        raise AgentError(
            f"--onnx needs a network from kc train, such as ppo, and {agent.name} is not just that"
        )
    save_onnx(agent.network, path)
