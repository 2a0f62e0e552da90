"""`kc benchmark`."""

from typing import TYPE_CHECKING

from kc_cli import options, results

if TYPE_CHECKING:
    from kc_eval import Benchmark


def benchmark(
    agent: options.Agent,
    workers: options.Workers = None,
    trust: options.Trust = False,
    as_json: options.Json = False,
) -> None:
    """Measure an agent of the cross game by one fixed protocol.

    It gives the shares against ppo-v2 in single games and matches, the score on solved endings, and
    the exact exploitability in the small games. Games that the agent cannot play are left out.
    """
    import kc_eval

    with results.progress_bar("parts") as progress:
        result = kc_eval.benchmark(agent, workers=workers, trust=trust, progress=progress)
    if as_json:
        print(result.to_json(), end="")
    else:
        _print(result)


def _print(result: "Benchmark") -> None:
    from kc_env.core.errors import printable
    from kc_eval.reports.tables import TextTable, label

    endings, against = result.endings, f"against {result.opponent.name}"
    estimates = {
        **{f"Games of {players} {against}": share for players, share in result.games.items()},
        **{f"Matches of {players} {against}": share for players, share in result.matches.items()},
    }
    digests = [(label(each), each.sha256) for each in (result.agent, result.opponent)]
    if endings:
        estimates["Endings in which it keeps the result"] = endings.overall
        estimates |= {f"  {level}": score for level, score in endings.by_difficulty.items()}
        digests.append((f"The set of {endings.endings:,} endings", endings.sha256))
    rows = [
        [name, f"{each.value:.1%}", f"{each.low:.1%} to {each.high:.1%}"]
        for name, each in estimates.items()
    ]
    for size, share in result.exploitability.items():
        rows.append([f"A best response's share in the {size} game", f"{share:.2%}", "exact"])
    sizes: dict[str, list[str]] = {}
    for size, reason in result.not_measured.items():
        sizes.setdefault(printable(reason), []).append(size)
    note = "\n".join(f"Not measured ({', '.join(sizes[reason])}): {reason}." for reason in sizes)
    results.print_tables(
        f"{label(result.agent)} under benchmark protocol {result.protocol}",
        [
            f"kings-corner-rl {result.release}",
            *(f"{name} has sha256 {sha[:12]}" for name, sha in dict(digests).items() if sha),
        ],
        [TextTable("", ["", "Result", "95% interval"], rows, note)],
    )
