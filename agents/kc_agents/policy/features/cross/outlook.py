"""How near a hand is to going out, and how near the hidden hands are likely to be.

The words *head*, *root* and *tally* are those of `kc_env.cross.going_out`. A table is boiled down
to the first cards of its side piles, the top cards of all its piles, and its empty sides.
"""

from itertools import product
from math import comb

import numpy as np

from kc_env.core.bits import highest, only_lowest, size
from kc_env.core.cards import BLACK, CARDS, FULL_DECK, KINDS, LOWER
from kc_env.cross import rules
from kc_env.cross.going_out import cards_left, minus, room, roots, tally, top_cards
from kc_env.cross.rules import CORNERS, END, SIDE_SOURCE, source_of, target_of
from kc_env.kernels.jit import Array, Struct, kernel

_GRADES = 64


def _expected_roots_by_kind() -> Array:
    """By the chance that a given unseen card is in the hand, the unseen cards of a kind and of its
    parent, and 2 + the kind's side firsts - the parent's tops."""
    chance = np.linspace(0, 1, _GRADES + 1)
    held = {
        (n, k): comb(n, k) * chance**k * (1 - chance) ** (n - k)
        for n in range(3)
        for k in range(n + 1)
    }
    table = np.zeros((_GRADES + 1, 3, 3, 5), np.float32)
    for (own, heads), (above, parents), surplus in product(held, held, range(-2, 3)):
        count = max(0, heads + surplus - parents)
        table[:, own, above, surplus + 2] += held[own, heads] * held[above, parents] * count
    return table


_EXPECTED_ROOTS = _expected_roots_by_kind()


@kernel
def table_of(view: Struct) -> tuple[int, int, int]:
    """The first cards, the top cards and the number of empty sides, of a view or a state."""
    piles = view["piles"]
    spaces = rules.empty_sides(piles, rules.side_count(view))
    return rules.first_cards(piles), top_cards(piles), spaces


@kernel
def mirror(cards: int) -> int:
    """The same cards with the colours exchanged, which makes no difference to the game."""
    return (cards & BLACK) << 2 | (cards & ~BLACK) >> 2


@kernel
def count_of(cards: int, kind: int) -> int:
    return size(cards >> 2 * kind & 0b11) if 0 <= kind < KINDS else 0


@kernel
def relative(kind: int, ranks: int) -> int:
    """The kind that lies this many ranks higher in a run."""
    return (kind + 2 * ranks) ^ (ranks & 1)


@kernel
def after(
    hand: int, firsts: int, tops: int, spaces: int, piles: Array, move: int
) -> tuple[int, int, int, int]:
    """The hand, firsts, tops and spaces that a legal move leaves."""
    if move == END:
        return hand, firsts, tops, spaces
    source, pile = source_of(move), target_of(move)
    tops ^= only_lowest(piles[pile])
    if source >= CARDS:
        return hand, firsts ^ 1 << highest(piles[source - SIDE_SOURCE]), tops, spaces + 1
    card = 1 << source
    if pile >= CORNERS and not piles[pile]:
        return hand ^ card, firsts | card, tops | card, spaces - 1
    return hand ^ card, firsts, tops | card, spaces


@kernel
def _parents(heads: int) -> int:
    """The tally of cards that a tally of heads would lie on."""
    return mirror(heads << 4 & FULL_DECK)


@kernel
def _both_suits(kinds: int) -> int:
    """Every card of the kinds that a tally has."""
    return kinds | (kinds & LOWER) << 1


@kernel
def _pick(cards: int, wanted: int) -> int:
    """Those of `cards` that make up a tally."""
    only_upper = cards & ~(cards << 1) & wanted << 1
    return cards & wanted | only_upper & ~LOWER


@kernel
def tops_after_playing(hand: int, played: int, tops: int) -> int:
    """The top cards once the hand's `playable` cards have gone down."""
    tops |= _pick(hand, played)
    return tops ^ _pick(tops, _parents(played))


@kernel
def safe_plays(played: int, stuck: int, firsts: int) -> int:
    """How many `playable` cards can go down and leave no top that a pile or `stuck` card awaits.

    In a game that is heading for a block, these are the cards that can be shed for nothing.
    """
    awaited = _both_suits(_parents(stuck | tally(firsts)))
    gifts = minus(played, _parents(played)) & awaited
    while gifts:
        played = minus(played, gifts)
        gifts = minus(played, _parents(played)) & awaited
    return size(played)


@kernel
def expected_roots(unseen: int, held: int, firsts: int, tops: int) -> float:
    """The mean number of roots of a hand of `held` cards, taken at random from the unseen."""
    grade = min(_GRADES, (_GRADES * held + size(unseen) // 2) // max(1, size(unseen)))
    own = (unseen & LOWER) + (unseen >> 1 & LOWER)
    above = mirror(own >> 4)
    heads = (firsts & LOWER) + (firsts >> 1 & LOWER)
    parents = mirror((tops & LOWER) + (tops >> 1 & LOWER) >> 4)
    total = np.float32(0)
    for _ in range(KINDS - 2):  # kings are never roots
        total += _EXPECTED_ROOTS[grade, own & 3, above & 3, 2 + (heads & 3) - (parents & 3)]
        own, above, heads, parents = own >> 2, above >> 2, heads >> 2, parents >> 2
    return float(total)


@kernel
def draws(hand: int, firsts: int, tops: int, spaces: int, unseen: int) -> tuple[int, int, int]:
    """How many unseen cards would, if drawn, remove a root, add one, and let the hand go out."""
    now = roots(hand, firsts, tops)
    # A drawn card is one more root unless a parent is to spare, and one fewer if a root needs it.
    housed = _both_suits(minus(room(tally(hand | tops)), tally(hand | firsts)))
    needed = _both_suits(_parents(now))
    better, worse = unseen & housed & needed, unseen & ~housed & ~needed
    spare, outs = size(firsts) + spaces - size(now), 0
    hopefuls = unseen if spare > 0 else unseen ^ worse if spare == 0 else better * (spare == -1)
    while hopefuls:
        copies = hopefuls & _both_suits(tally(only_lowest(hopefuls)))
        hopefuls ^= copies
        if not cards_left(hand | only_lowest(copies), firsts, tops, spaces):
            outs += size(copies)
    return size(better), size(worse), outs
