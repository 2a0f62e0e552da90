"""Reading a move of the cross game with the table in sight, where a pile may go by its card.

`KD NW` moves the pile that starts with KD, and `8H on 9S` or `8H on the black nine` plays on the
pile that has that card.
"""

import re
from collections.abc import Mapping
from typing import TypeAlias

from kc_env.core import notation
from kc_env.core.cards import RANK_NAMES, is_red, rank_of
from kc_env.core.errors import IllegalMoveError, NotationError
from kc_env.cross.moves import CrossMove, pile_words

Piles: TypeAlias = Mapping[str, tuple[str, ...]]

_LAST_RANK = re.compile(r"(?: an?)?(?: (red|black))? ([^\W_]+)(?: pile)?\W*$")


def read_move(text: str, piles: Piles) -> CrossMove:
    try:
        move = CrossMove.parse(text)
    except NotationError as unread:
        try:
            move = _read_by_cards(notation.tidy(text, notation.MAX_MOVE_LENGTH), piles)
        except _NamesNoCard:
            raise unread from None
    if move.card and (source := _holding(move.card, piles)):
        return _whole_pile_move(move, source, piles[source])
    return move


class _NamesNoCard(Exception):
    """The text is no move, even with its piles known by their cards."""


def _holding(card: str, piles: Piles) -> str | None:
    return next((name for name, pile in piles.items() if card in pile), None)


def _whole_pile_move(play: CrossMove, source: str, pile: tuple[str, ...]) -> CrossMove:
    """The pile move that is meant by playing a card which already lies on the table."""
    move = CrossMove.parse(f"{source} to {play.target}")
    if play.card != pile[0]:
        raise IllegalMoveError(
            f"{play.card} lies on {source}, which moves only whole, by its first card {pile[0]}"
        )
    return move


def _read_by_cards(line: str, piles: Piles) -> CrossMove:
    """A move whose target is named by a card or a rank, or whose source by a run of cards."""
    line = _with_runs_shortened(line, piles)
    found = notation.find_cards(line)
    last_rank = _LAST_RANK.search(line)
    if found and not pile_words(line[found[-1][1].stop :]):
        card, where = found[-1]
        source = _read_source(line[: where.start])
        if (target := _holding(card, piles)) is None:
            raise IllegalMoveError(f"{card} is on no pile: name a pile, or a card that lies on it")
    elif last_rank and (rank := notation.rank_named(last_rank[2])) is not None:
        source = _read_source(line[: last_rank.start()])
        target = _topped_by(rank, last_rank[1], source, piles)
    else:
        return _parse(line)
    return CrossMove.parse(f"{source} to {target}")


def _with_runs_shortened(line: str, piles: Piles) -> str:
    """The line with each pile that it spells out, as `KD QS JH` or `KD..JH`, cut to one card."""
    line = notation.replace_cards(line, lambda card: f"{card.lower()} ")
    for pile in piles.values():
        if len(pile) > 1:
            first, *middle, top = map(str.lower, pile)
            between = "".join(rf"(?:{card}\W+)?" for card in middle)
            line = re.sub(rf"\b{first}\W+{between}{top}\b", first, line)
    return " ".join(line.split())


def _parse(text: str) -> CrossMove:
    try:
        return CrossMove.parse(text)
    except NotationError:
        raise _NamesNoCard from None


def _read_source(text: str) -> str:
    """The card or the side that a move's first half names."""
    move = _parse(f"{text} to NW")  # any corner will do: it cannot be part of a longer name
    return str(move.card or move.source)


def _topped_by(rank: int, colour: str | None, source: str, piles: Piles) -> str:
    """The one pile that is meant by the rank of its top card. One that the source fits wins."""
    tops = {name: pile[-1] for name, pile in piles.items() if pile and rank_of(pile[-1]) == rank}
    if colour:
        tops = {name: top for name, top in tops.items() if is_red(top) == (colour == "red")}
    if not tops:
        wanted = f"{colour} {RANK_NAMES[rank]}" if colour else RANK_NAMES[rank]
        raise IllegalMoveError(f"there is no {wanted} on top of any pile")
    moved = (piles.get(source) or (source,))[0]
    tops = {name: top for name, top in tops.items() if is_red(top) != is_red(moved)} or tops
    if len(tops) > 1:
        choices = " or ".join(f"{name} ({top})" for name, top in tops.items())
        raise NotationError(f"that could be {choices}: say which pile")
    return next(iter(tops))
