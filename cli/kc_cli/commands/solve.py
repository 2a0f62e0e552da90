"""`kc solve`, and `kc exploit --exact`."""

import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any

from kc_cli import options

if TYPE_CHECKING:
    from kc_env.cross.options import CrossRules


@options.expanded
def solve(*, rules: options.CrossRules, as_json: options.Json = False) -> None:
    """Find the equilibrium of a small two-player game, such as --size small."""
    import kc_eval

    found = kc_eval.solve(**rules)
    if as_json:
        print(found.to_json())
        return
    print(
        f"At equilibrium seat 0 takes {found.share:.4%} and seat 1 takes {1 - found.share:.4%}.\n"
        f"The agent named solved plays it: kc eval solved {_flags(found.rules)}"
    )


def exploit_exactly(agent: str, rules: dict[str, Any], unused: list[str], as_json: bool) -> None:
    """`unused` names the flags that were given and belong to a trained best response."""
    import kc_eval
    from kc_env.core.errors import OptionError, printable

    if "match" in rules:
        raise OptionError("--exact is for single games, so leave out --match")
    if unused:
        raise OptionError(f"--exact trains nothing, so leave out --{unused[0]}")
    with redirect_stdout(sys.stderr):  # a user's agent may print
        found = kc_eval.exploitability(agent, **rules)
    if as_json:
        print(found.to_json())
        return
    print(
        f"A best response takes exactly {found.share:.4%} from {printable(agent)}: "
        f"{found.seats[0]:.4%} in seat 0 and {found.seats[1]:.4%} in seat 1.\n"
        "It takes 50% from an agent that plays an equilibrium."
    )


def _flags(rules: "CrossRules") -> str:
    named, usual = rules.sizes.get(rules.size or "", {}), type(rules)()
    given = {"size": rules.size} if rules.size else {}
    for name in rules.options():
        if name not in named and getattr(rules, name) != getattr(usual, name):
            given[name] = getattr(rules, name)
    return " ".join(f"--{name.replace('_', '-')} {value}" for name, value in given.items())
