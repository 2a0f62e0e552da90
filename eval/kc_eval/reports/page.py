"""A result as one HTML file, with no script and nothing to fetch."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator
from html import escape

from kc_env.core.errors import KingsCornerError, printable
from kc_eval.comparing.comparison import Comparison
from kc_eval.reports import groups, tables
from kc_eval.reports.curves import Point, curves_file, read_curves, title_of
from kc_eval.reports.tables import TextTable, label
from kc_eval.results import Evaluation, Tournament

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1b1f24; background: #fff;
       max-width: 56rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.6rem; margin-bottom: 0 }
h2 { font-size: 1.2rem; margin-top: 2rem }
p { color: #57606a }
div { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .75rem; border-bottom: 1px solid #d8dee4; white-space: pre }
td, thead th { text-align: right }
tbody th { text-align: left; font-weight: normal }
img { display: block; max-width: 100%; margin: 1rem 0 }
code { font-size: .85em }
"""


def html_report(result: Evaluation | Tournament | Comparison) -> str:
    """The text of a page with the result's tables and plots, and its runs' learning curves."""
    from kc_eval.reports import plots  # matplotlib takes half a second to import

    if isinstance(result, Comparison):
        svg = groups.comparison_figure(result, "svg").decode()
        parts = [line for table in groups.comparison_tables(result) for line in _table(table)]
        parts.append(_image(svg, "Each group's learning curve, and its seeds' scores"))
        return _page(result, groups.comparison_headline(result), parts)
    if isinstance(result, Tournament):
        pictures = [
            _image(plots.heat_map(result), "The cross-table as a heat map"),
            _image(plots.ratings(result), "The ratings with their intervals"),
        ]
    else:
        pictures = [_image(plots.shares(result), "The shares with their intervals")]
    parts = [f"<p>{'<br>'.join(map(escape, tables.conditions(result)))}</p>"]
    for table, picture in zip(tables.tables(result), pictures, strict=True):
        parts += [*_table(table), picture]
    if curves := list(_learning_curves(result)):
        parts += ["<h2>Learning curves</h2>", *curves]
    return _page(result, tables.headline(result), [*parts, *_agents(result)])


def _page(result: Evaluation | Tournament | Comparison, title: str, parts: list[str]) -> str:
    head = [
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta name="format" content="{result.FORMAT}">',
        f'<meta name="version" content="{result.VERSION}">',
        f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>\n</head>",
    ]
    return "\n".join([*head, f"<body>\n<h1>{escape(title)}</h1>", *parts, "</body>\n</html>\n"])


def _image(svg: str, description: str) -> str:
    data = b64encode(svg.encode()).decode()
    return f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{data}">'


def _table(table: TextTable) -> Iterator[str]:
    if table.title:
        yield f"<h2>{escape(table.title)}</h2>"
    header = "".join(f"<th>{escape(cell)}</th>" for cell in table.header)
    yield f"<div><table>\n<thead><tr>{header}</tr></thead>\n<tbody>"
    for name, *figures in table.rows:
        cells = "".join(f"<td>{escape(figure)}</td>" for figure in figures)
        yield f'<tr><th scope="row">{escape(name)}</th>{cells}</tr>'
    yield "</tbody>\n</table></div>"
    if table.note:
        yield f"<p>{escape(table.note)}</p>"


def _learning_curves(result: Evaluation | Tournament) -> Iterator[str]:
    """A plot for each opponent, with a line for each run: at this table size, if it has one."""
    from kc_eval.reports import plots

    panels: dict[str, dict[str, list[Point]]] = defaultdict(dict)
    alone = result.rules.seats == 1
    for entrant in tables.entrants(result):
        try:
            curves = read_curves(path) if (path := curves_file(entrant)) else {}
        except KingsCornerError as error:  # no reason to lose the games that were just played
            yield f"<p>No curves for {escape(label(entrant))}: {escape(printable(str(error)))}</p>"
            continue
        fitting = [key for key in curves if key[1] == str(result.rules.seats)]
        for opponent, players in fitting or curves:
            title = title_of(opponent, alone) + ("" if alone else f", {players} players")
            panels[printable(title)][label(entrant)] = curves[opponent, players]
    everyone: dict[str, list[Point]] = {name: [] for runs in panels.values() for name in runs}
    for title, runs in panels.items():
        yield _image(plots.learning_curves(title, everyone | runs), f"Learning curves. {title}")


def _agents(result: Evaluation | Tournament) -> Iterator[str]:
    yield "<h2>Agents</h2>\n<ul>"
    for entrant in tables.entrants(result):
        line = escape(label(entrant))
        if entrant.source and entrant.source != entrant.name:
            line += f", from <code>{escape(printable(entrant.source))}</code>"
        if entrant.sha256:
            line += f"<br><code>sha256 {entrant.sha256}</code>"
        yield f"<li>{line}</li>"
    yield "</ul>"
