"""A typed position of the cross game."""

import re
from itertools import pairwise

import numpy as np

from kc_env.core.cards import CARD_NAMES, CARDS, KING, NO_CARD, RANK_NAMES, is_red
from kc_env.core.errors import FormatError, brief
from kc_env.cross.rules import CORNERS, FITS, MAX_SEATS, PILE_NAMES, VIEW
from kc_env.cross.view import DRAW, KINGS_RULE, CrossView, misfit
from kc_env.parsing.sheet import Labels, Sheet, cards, number, numbers, words

LABELS: Labels = {
    "hand": ("my hand", "your hand", "our hand", "cards", "my cards", "me"),
    "opponents": ("opponent", "opp", "opps", "others", "other hands", "opponent s hand"),
    "players": (),
    "draw": (),
    "kings": (),
    "idle": ("idle turns", "idle turn"),
    "played": ("has played", "played this turn"),
    **dict.fromkeys(PILE_NAMES, ()),
}

_GAP = re.compile(
    r"(\.\.+| to | through |->|→|-(?!of\b|[♠♣♥♦]|[schd]\b|spade|club|heart|diam)(?<!of-))"
)
_ANSWERS = {"no": False, "yes": True, "false": False, "true": True, "n": False, "y": True}
_ANSWERS |= {"0": False, "1": True, "": False}


def read(sheet: Sheet) -> CrossView:
    array = np.zeros(1, VIEW)
    view = array[0]
    _read_cards(sheet, view)
    with sheet.reading("opponents") as value:
        held = numbers(value)
        if not 0 < len(held) < MAX_SEATS or 0 in held:
            raise FormatError(
                "opponents must give one to three hand sizes above 0, as in opponents: 9 7"
            )
        if (stock := CARDS - len(sheet.cards) - sum(held)) < 0:
            raise FormatError(
                f"the opponents cannot hold {sum(held)} cards: only {sum(held) + stock} are unseen"
            )
    sizes = [int(view["hand"]).bit_count(), *held]
    view["hand_sizes"][: len(sizes)] = sizes
    view["players"], view["stock"], view["drawn"] = len(sizes), stock, NO_CARD
    sheet.check_count("players", len(sizes))
    sheet.check_count("stock", stock)
    view["draw_at_end"] = DRAW.index(sheet.setting("draw", DRAW))
    view["kings_forced"] = KINGS_RULE.index(sheet.setting("kings", KINGS_RULE))
    with sheet.reading("played") as value:
        if (has_played := _ANSWERS.get(" ".join(words(value)))) is None:
            raise FormatError(f"played must be yes or no, not {brief(value)}")
    with sheet.reading("idle") as value:
        if (idle := number(value, 0)) and stock:
            raise FormatError(f"no turn is idle until the stock is gone, and it holds {stock}")
        if idle >= len(sizes):
            raise FormatError(f"{len(sizes)} idle turns block the game, so it is over")
    view["has_played"], view["idle"] = has_played, 0 if has_played else idle
    return CrossView(array)


def _read_cards(sheet: Sheet, view: np.void) -> None:
    """The cards that are named come first, so that those left out of a pile take what remains."""
    piles: dict[str, list[int]] = {}
    for label in sheet.lines:
        with sheet.reading(label) as value:
            if label == "hand":
                view["hand"] = sum(1 << sheet.claim(label, card) for card in cards(value))
            elif label in PILE_NAMES:
                piles[label] = _read_pile(sheet, label, value)
    with sheet.reading("hand"):
        if not view["hand"]:
            raise FormatError("the hand must have a card, as in hand: 10H 9C")
    for label, named in sorted(piles.items()):  # so that the lines' order changes no guess
        with sheet.reading(label):
            run = named[:1]
            for card in named[1:]:
                while not FITS[run[-1]] >> card & 1:
                    run.append(sheet.claim(label, _next_unnamed(sheet, run[-1], card)))
                run.append(card)
            view["piles"][PILE_NAMES.index(label)] = sum(1 << card for card in run)


def _read_pile(sheet: Sheet, label: str, value: str) -> list[int]:
    """The cards that a pile names, checked to be a run once its gaps are filled."""
    parts = [cards(part) for part in _GAP.split(value)[::2]]
    named = [sheet.claim(label, card) for part in parts for card in part]
    if named and not (parts[0] and parts[-1]) and ".." in value:
        raise FormatError(f"give both ends of {label}, as in KH..6C")
    after_gaps = {part[0] for part in parts if part}
    for upper, lower in pairwise(named):
        above, below, drop = CARD_NAMES[upper], CARD_NAMES[lower], (upper >> 2) - (lower >> 2)
        if drop < 0:
            raise FormatError(f"{below} is above {above}: list {label} from its first card down")
        if drop > 1 and lower in after_gaps:
            if (is_red(above) != is_red(below)) != drop % 2:
                raise FormatError(f"no run leads from {above} to {below}, since colours alternate")
        elif not FITS[upper] >> lower & 1:
            raise FormatError(f"{label} is not a run: {misfit(below, above)}")
    if named and PILE_NAMES.index(label) < CORNERS and named[0] >> 2 != KING:
        raise FormatError(f"{label} is a corner and starts with a king, not {CARD_NAMES[named[0]]}")
    return named


def _next_unnamed(sheet: Sheet, top: int, end: int) -> int:
    """A card that fits `top` and lies nowhere else. Its suit is a guess, which changes nothing."""
    fitting = [card for card in range(CARDS) if FITS[top] >> card & 1]
    for card in fitting:
        if card not in sheet.cards:
            return card
    one, other = (f"{CARD_NAMES[card]} is on line {sheet.cards[card]}" for card in fitting)
    wanted = f"{'red' if is_red(CARD_NAMES[fitting[0]]) else 'black'} {RANK_NAMES[fitting[0] >> 2]}"
    raise FormatError(f"the run down to {CARD_NAMES[end]} needs a {wanted}, but {one} and {other}")
