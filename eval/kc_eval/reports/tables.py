"""A result in words and rounded figures, for the terminal and the HTML report alike."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from kc_env.core.errors import printable
from kc_eval.results import Entrant, Evaluation, Tournament
from kc_eval.statistics import Estimate


@dataclass(frozen=True)
class TextTable:
    """Plain text. The first column is words, and the others are figures."""

    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""


def label(entrant: Entrant) -> str:
    return printable(entrant.name)


def written(value: Any) -> str:
    if value is None:
        return "-"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def entrants(result: Evaluation | Tournament) -> list[Entrant]:
    """Each agent once."""
    if isinstance(result, Tournament):
        return list(result.agents)
    return list(dict.fromkeys([result.agent, *result.opponents]))


def ranking(result: Tournament) -> list[int]:
    """Places in `result.agents`, best first."""
    return sorted(range(len(result.agents)), key=lambda place: -result.ratings[place].value)


def headline(result: Evaluation | Tournament) -> str:
    if isinstance(result, Tournament):
        return f"A round robin of {len(result.agents)} agents"
    others = ", ".join(map(label, result.opponents))
    if result.game == "cross":
        return f"{label(result.agent)} against {others}"
    return f"{label(result.agent)} at the solitaire" + (
        f", compared with {others}" if others else ""
    )


def conditions(result: Evaluation | Tournament) -> list[str]:
    """The lines that say how to reproduce the result."""
    rules = ", ".join(f"{rule}={value}" for rule, value in result.rules.to_dict().items())
    each = " for each pairing" if isinstance(result, Tournament) else ""
    played = f"{result.games:,} games from {result.deals:,} deals"
    if result.match:
        played = f"{result.games:,} matches to {result.match} from {result.deals:,} series of deals"
    return [
        f"{played}{each}, seed {result.seed}",
        f"{result.game} game, {rules}; kings-corner-rl {result.release}",
        *(
            f"{label(each)} has sha256 {each.sha256[:12]}"
            for each in entrants(result)
            if each.sha256
        ),
    ]


def tables(result: Evaluation | Tournament) -> list[TextTable]:
    if isinstance(result, Tournament):
        return [_cross_table(result), _ratings(result)]
    return [TextTable("", ["", "Result", "95% interval"], _measures(result))]


def _measures(result: Evaluation) -> list[list[str]]:
    def measured(name: str, estimate: Estimate, sign: str = "") -> list[str]:
        value, low, high = (f"{x:{sign}.2%}" for x in asdict(estimate).values())
        return [name, value, f"{low} to {high}"]

    share = Estimate(result.share, result.low, result.high)
    if result.game == "cross":
        rows = [measured("Share of matches" if result.match else "Share", share)]
        rows += [measured(f"  from seat {n}", seat) for n, seat in enumerate(result.seats)]
    else:
        rows = [measured("Win rate", share)]
    if result.difference:
        rows.append(
            measured(f"  minus that of {label(result.opponents[0])}", result.difference, "+")
        )
    if result.winnable_won:
        rows.append(measured("  in winnable deals", result.winnable_won))
    can_draw = result.game == "cross" and not result.match
    plain = [
        ("Wins", result.wins, ","),
        ("Draws", result.draws if can_draw else None, ","),
        ("Losses", result.losses, ","),
        ("Games in a match, on average", result.games_per_match, ".2f"),
        ("Blocked games", result.blocked, ".2%"),
        ("Winnable deals", result.winnable, ".2%"),
        ("Cards left, on average", result.cards_left, ".2f"),
    ]
    return rows + [
        [name, f"{value:{form}}", ""] for name, value, form in plain if value is not None
    ]


def _cross_table(result: Tournament) -> TextTable:
    def cell(share: Estimate | None) -> str:
        if share is None:
            return "-"
        reach = max(share.high - share.value, share.value - share.low)
        return f"{100 * share.value:.1f} ±{100 * reach:.1f}"

    order, seats = ranking(result), result.rules.seats
    rows = [
        [f"{rank} {label(result.agents[row])}", *(cell(result.table[row][c]) for c in order)]
        for rank, row in enumerate(order, start=1)
    ]
    column = f"{seats - 1} of the column" if seats > 2 else "the column"
    share = "share of matches" if result.match else "share"
    note = f"The row's {share} against {column}, in %; ± covers the 95% interval."
    if seats == 1:
        note += " A deal that both win, or neither, is a draw."
    return TextTable("Cross-table", ["", *map(str, range(1, len(order) + 1))], rows, note)


def _ratings(result: Tournament) -> TextTable:
    rows = []
    for rank, place in enumerate(ranking(result), start=1):
        value, low, high = (f"{x:+z.1f}" for x in asdict(result.ratings[place]).values())
        rows.append([f"{rank} {label(result.agents[place])}", value, f"{low} to {high}"])
    note = (
        "Bradley-Terry, on the Elo scale. "
        f"They differ from the cross-table by up to {100 * result.misfit:.1f} points."
    )
    return TextTable("Ratings", ["", "Rating", "95% interval"], rows, note)
