"""`kc compare`."""

from pathlib import Path
from typing import Annotated

import typer

from kc_cli import options, results
from kc_cli.options import flag
from kc_cli.outputs import check_outputs


def compare(
    runs: Annotated[
        list[str],
        typer.Argument(
            metavar="RUN...",
            help="A run folder, a folder of them such as a sweep's, or your own CSV file with the "
            "columns group, seed, steps and share.",
        ),
    ],
    opponent: Annotated[
        str | None, flag("NAME", "Compare the evaluations against it. [default: the first shared]")
    ] = None,
    players: Annotated[int | None, flag("N", "Compare the evaluations at this table size.")] = None,
    as_json: options.Json = False,
    csv: options.Csv = None,
    html: options.Html = None,
    figure: Annotated[Path | None, flag("FILE", "Write the figure as .pdf, .svg or .png.")] = None,
) -> None:
    """Compare training runs across their seeds, with intervals and tests."""
    import kc_eval
    from kc_env.core.files import write_whole
    from kc_env.core.options import one_of
    from kc_eval.reports import groups

    form = figure and one_of(
        "the figure's suffix", figure.suffix[1:].lower(), groups.FIGURE_FORMATS
    )
    check_outputs(table=csv, html=html, figure=figure)
    result = kc_eval.compare(runs, opponent=opponent, players=players)
    if csv:
        write_whole(csv, kc_eval.csv_report(result))
    if html:
        write_whole(html, kc_eval.html_report(result))
    if figure:
        write_whole(figure, groups.comparison_figure(result, str(form)))
    if as_json:
        print(result.to_json(), end="")
    else:
        results.print_tables(
            groups.comparison_headline(result), [], groups.comparison_tables(result)
        )
