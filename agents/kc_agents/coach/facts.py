"""Choosing, from the facts about each move, a reason that sets it apart from the others."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kc_env.core.position import Move


class Facts(NamedTuple):
    """What a move does, in words that follow "it"."""

    claims: Sequence[str]
    """The most important first. A later one is given only to tell two moves apart."""
    verdict: str = ""
    """Its certain result, such as "and wins by force"."""


def tell_apart(facts: Mapping[Move, Facts], like: Mapping[Move, Move]) -> dict[Move, str]:
    """Each move's first claim and, if a different move shares that one, its rarest other claim."""
    reasons = {}
    for move, ((first, *others), verdict) in facts.items():
        peers = [
            claims
            for other, (claims, _) in facts.items()
            if claims[0] == first and like[other] != like[move]
        ]
        parts = [first]
        if peers and others:
            shared = [sum(claim in claims for claims in peers) for claim in others]
            second = others[shared.index(min(shared))]
            parts.append(second if verdict else f"and {second}")
        reasons[move] = ", ".join([*parts, verdict] if verdict else parts)
    return reasons
