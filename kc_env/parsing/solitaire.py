"""A typed position of the solitaire."""

import re

import numpy as np

from kc_env.core import notation
from kc_env.core.bits import members
from kc_env.core.cards import CARD_NAMES, FIVE, JACK, NO_CARD, RANK_NAMES, RANKS, TEN, rank_of
from kc_env.core.errors import FormatError
from kc_env.parsing import reachable
from kc_env.parsing.sheet import Labels, Sheet
from kc_env.parsing.values import NOTHING, bare, cards
from kc_env.solitaire import rules
from kc_env.solitaire.rules import ALLOWED, BOARD, FACES, SLOT_NAMES, VIEW, ZONE_NAMES
from kc_env.solitaire.view import REMOVAL_RULE, WIN, SolitaireView

_ROWS = {f"row {row}": (str(row), f"row{row}") for row in range(1, 5)}
LABELS: Labels = {
    "shown": ("shown card", "card", "next", "next card", "place", "to place"),
    "removed": ("discarded", "discards", "discard", "gone"),
    "win": (),
    "removal": (),
    **_ROWS,
    **dict.fromkeys(SLOT_NAMES, ()),
}

# A free slot: a dot, a dash, a word, or the mark that the printed board has for it.
_FREE = re.compile(rf"\([jqk ]?\)|\[ ?\]|\.+|-+|_+|[·*]|(?:{'|'.join(NOTHING)}|x)\b")
_BETWEEN = " ,;|/\"'"
_BETWEEN_REMOVED = re.compile(rf"(?:[{_BETWEEN}+&()\[\]-]|\.(?!\.)|and\b)*")


def read(sheet: Sheet) -> SolitaireView:
    array = np.zeros(1, VIEW)
    view = array[0]
    view["board"], view["free"], view["shown"] = NO_CARD, BOARD, NO_CARD
    view["win_on_faces"] = sheet.setting("win", WIN)
    view["removal_optional"] = sheet.setting("removal", REMOVAL_RULE)
    removed = [0] * RANKS
    for label, line in sheet.lines.items():
        value = sheet.read(label)
        if label in _ROWS:
            for column, card in enumerate(_read_row(value, line.has_colon)):
                _place(sheet, view, 4 * int(label[-1]) - 4 + column, card)
        elif label in SLOT_NAMES:
            if row := sheet.lines.get(f"row {label[1]}"):
                raise FormatError(f"{label} is also given by its row, on line {row.number}")
            _place(sheet, view, SLOT_NAMES.index(label), _one_card(value))
        elif label == "shown" and (card := _one_card(value)) != NO_CARD:
            view["shown"] = sheet.claim(card)
        elif label == "removed":
            removed = _read_removed(sheet, value)
    to_come = 4 - np.bitwise_count(view["slots"]).astype(int) - removed
    view["stock"] = stock = max(0, to_come.sum())
    if view["shown"] != NO_CARD:
        to_come[rank_of(CARD_NAMES[view["shown"]])] -= 1
    sheet.read("removed")
    if to_come.min() < 0:
        raise FormatError(f"with these, rank {RANK_NAMES[to_come.argmin()]} has over 4 cards")
    view["to_come"], view["removing"] = to_come, view["shown"] == NO_CARD
    sheet.check_count("stock", stock)
    sheet.read("shown")
    _check_is_live(view, has_removed=any(removed))
    position = SolitaireView(array)
    position._draws = bytes(sorted(sheet.cards.keys() - {view["shown"]}))  # no sample deals these
    sheet.read("removed")
    reachable.check_solitaire(position)
    return position


def _one_card(value: str) -> int:
    found = cards(value)
    if len(found) > 1:
        raise FormatError(f"one card belongs here, not {' '.join(CARD_NAMES[c] for c in found)}")
    return found[0] if found else NO_CARD


def _read_row(value: str, has_colon: bool) -> list[int]:
    """Four slots, each a card, a mark for a free slot, or a spreadsheet's empty cell."""
    row = _read_slots(value)
    has_empty_cell = ",," in re.sub('[ "]', "", value).strip(",")
    if (len(row) == 4 and not has_empty_cell) or not set(row) - {NO_CARD}:
        return row[:4]
    separator = next((mark for mark in ",|;" if mark in value), ",")
    cells = [_read_slots(cell) for cell in re.sub(r"^\|(.*)\|$", r"\1", value).split(separator)]
    # Empty cells may pad the end, unless the first one could be padding after the colon instead.
    is_padded = len(cells) > 4 and not any(cells[4:]) and (bool(cells[0]) or not has_colon)
    if (len(cells) == 4 or is_padded) and all(len(cell) <= 1 for cell in cells):
        return [cell[0] if cell else NO_CARD for cell in cells[:4]]
    found = len(cells) if has_empty_cell else len(row)
    raise FormatError(f"a row has 4 slots, not {found}: put a dot for each free one")


def _read_slots(text: str) -> list[int]:
    slots = []
    while text := text.lstrip(_BETWEEN):
        if free := _FREE.match(text):
            slots.append(NO_CARD)
            text = text[free.end() :]
            continue
        card, text = notation.leading_card(text)
        if card is None:
            raise notation.not_a_card(re.split("[ ,;]", text)[0])
        slots.append(card)
        text = re.sub(r"^-(?=\w)", "", text)  # a dash that joins two cards is no slot
    return slots


def _place(sheet: Sheet, view: np.void, slot: int, card: int) -> None:
    if card == NO_CARD:
        return
    name = CARD_NAMES[sheet.claim(card)]
    rank = rank_of(name)
    if slot not in members(int(ALLOWED[rank])):
        raise FormatError(f"{name} is on {SLOT_NAMES[slot]}, not a {ZONE_NAMES[rank - JACK]} slot")
    view["board"][slot] = card
    view["slots"][rank] |= 1 << slot
    view["free"] ^= 1 << slot


def _read_removed(sheet: Sheet, value: str) -> list[int]:
    """How many of each rank have left. Their suits play no part, and may be left out."""
    counts = [0] * RANKS
    rest = "" if bare(value) in NOTHING else value
    while rest := _BETWEEN_REMOVED.sub("", rest, count=1):
        card, rest = notation.leading_card(rest)
        if card is None:
            word = re.split(r"(?<=.)\W", rest)[0]
            rank, rest = notation.rank_named(word), rest[len(word) :]
            if rank is None:
                raise notation.not_a_card(word)
        else:
            rank = rank_of(CARD_NAMES[sheet.claim(card)])
        if rank >= JACK:
            raise FormatError(f"a {ZONE_NAMES[rank - JACK]} is never removed")
        counts[rank] += 1
    for rank in range(TEN):
        other = rules.partner(rank)
        if counts[rank] > counts[other] or (rank == FIVE and counts[rank] % 2):
            raise FormatError(
                f"cards leave in pairs, and a removed {RANK_NAMES[rank]} "
                f"lacks its {RANK_NAMES[other]}"
            )
    return counts


def _check_is_live(view: np.void, has_removed: bool) -> None:
    """Refuse a position that leaves nothing to decide."""
    if view["win_on_faces"] and np.bitwise_count(view["slots"][JACK:]).sum() == FACES:
        raise FormatError("the game is won, with all twelve face cards placed")
    if not view["removing"]:
        if not view["free"]:
            raise FormatError("no card is shown while the board is full: leave this line out")
        if not rules.open_slots(view):
            raise FormatError(f"the game is lost: {CARD_NAMES[view['shown']]} has no free slot")
    elif view["free"] and view["stock"] and not (has_removed and rules.can_remove(view)):
        raise FormatError("the card to be placed is missing: give it as in shown: 7H")
    elif not rules.can_remove(view):
        result = "won" if view["free"] else "lost: the board is full, with nothing to remove"
        raise FormatError(f"the game is {result}")
