"""`kc eval` and `kc tournament`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from kc_cli import options, results
from kc_cli.options import flag
from kc_cli.outputs import check_outputs

Deals = Annotated[int, flag("N", "Deals; each is played from every seat.")]


@options.expanded
def evaluate(
    agent: options.Agent,
    *,
    opponent: Annotated[
        list[str] | None,
        flag(
            "AGENT",
            "Who takes the other seats; repeat it for one per seat. In the solitaire, who "
            "plays the same deals for comparison. [default: heuristic]",
        ),
    ] = None,
    games: options.Games,
    deals: Deals = 10_000,
    how: options.Evaluating,
    as_json: options.Json = False,
    csv: options.Csv = None,
    html: options.Html = None,
    save_games: Annotated[Path | None, flag("DIR", "Write game records, for kc replay.")] = None,
    keep: Annotated[
        str | None, flag("all|wins|draws|losses", "Which games to save. [default: all]")
    ] = None,
    keep_limit: Annotated[
        int | None, flag("N", "The most games, or matches, to save. [default: 100]")
    ] = None,
) -> None:
    """Measure an agent's share of the games or matches, with a 95% interval."""
    import kc_eval
    from kc_env import OptionError
    from kc_env.core.errors import printable
    from kc_eval.saving import save_records

    keeping = options.given(keep=keep, keep_limit=keep_limit)
    if keeping and not save_games:
        raise OptionError("--keep and --keep-limit need --save-games DIR")
    if save_games:
        keeping.setdefault("keep", "all")
    check_outputs(csv=csv, html=html, folder=save_games)
    with results.progress_bar("matches" if "match" in games else "games") as progress:
        result = kc_eval.evaluate(
            agent,
            opponent or "heuristic",
            deals=deals,
            progress=progress,
            **games,
            **how,
            **keeping,
        )

    def save() -> None:
        if save_games:
            save_records(result.records, save_games)
            saved = len(result.records)
            count = f"{saved:,} game{'' if saved == 1 else 's'}"
            print(f"kc: saved {count} in {printable(str(save_games))}", file=sys.stderr)

    results.report(result, as_json, csv, html, save)


@options.expanded
def tournament(
    agents: Annotated[
        list[str], typer.Argument(metavar="AGENT...", help=f"Two or more. {options.AGENT_HELP}")
    ],
    *,
    games: options.Games,
    deals: Deals = 2_000,
    how: options.Evaluating,
    as_json: options.Json = False,
    csv: options.Csv = None,
    html: options.Html = None,
) -> None:
    """Play a round robin, and show its cross-table and ratings."""
    import kc_eval

    check_outputs(csv=csv, html=html)
    with results.progress_bar("matches" if "match" in games else "games") as progress:
        result = kc_eval.tournament(agents, deals=deals, progress=progress, **games, **how)
    results.report(result, as_json, csv, html)
