"""`kc tournament`."""

from typing import Annotated

import typer

from kc_cli import options, results
from kc_cli.outputs import check_outputs


def tournament(
    agents: Annotated[
        list[str], typer.Argument(metavar="AGENT...", help=f"Two or more. {options.AGENT_HELP}")
    ],
    game: results.Game = None,
    players: options.Players = None,
    draw: options.Draw = None,
    kings: options.Kings = None,
    plays: options.Plays = None,
    win: options.Win = None,
    removal: options.Removal = None,
    match: results.Match = None,
    deals: results.Deals = 2_000,
    seed: results.Seed = 0,
    workers: results.Workers = None,
    ray: results.Ray = None,
    trust: options.Trust = False,
    as_json: options.Json = False,
    csv: results.Csv = None,
    html: results.Html = None,
) -> None:
    """Play a round robin, and show its cross-table and ratings."""
    import kc_eval

    check_outputs(csv=csv, html=html)
    with results.progress_bar("matches" if match else "games") as progress:
        result = kc_eval.tournament(
            agents,
            game=game,
            match=match,
            deals=deals,
            seed=seed,
            workers=workers,
            ray=ray,
            trust=trust,
            progress=progress,
            **options.given(players=players, draw=draw, kings=kings, plays=plays),
            **options.given(win=win, removal=removal),
        )
    with results.shown(result, as_json):
        results.write_reports(result, csv, html)
