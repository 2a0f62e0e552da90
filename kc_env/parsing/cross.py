"""A typed position of the cross game."""

import re
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from kc_env.core.bits import members
from kc_env.core.cards import CARD_NAMES, CARDS, KING, NO_CARD, RANK_NAMES, is_red, rank_of
from kc_env.core.errors import FormatError, brief
from kc_env.cross.options import DRAW, KINGS_RULE, PLAYS_RULE, CrossRules
from kc_env.cross.rules import CORNERS, FITS, HAND_SIZE, MAX_SEATS, PILE_NAMES, VIEW
from kc_env.cross.totals import TARGET, valid_scores, valid_target
from kc_env.cross.view import CrossView, misfit
from kc_env.parsing import reachable
from kc_env.parsing.sheet import Labels, Sheet
from kc_env.parsing.values import bare, cards, count, counts

_SEATS = tuple(f"seat {seat}" for seat in range(MAX_SEATS))
_FULL_SIZE = {"size": "full", "ranks": "13", "suits": "4", "sides": "4"}
LABELS: Labels = {
    "hand": ("my hand", "your hand", "our hand", "cards", "my cards", "me"),
    "opponents": ("opp", "opps", "others", "other hands", "opponents hands"),
    "opponent": ("opponent s hand",),
    "players": (),
    "draw": (),
    "kings": (),
    "plays": (),
    "hand_size": ("hand size",),
    **dict.fromkeys(_FULL_SIZE, ()),
    "idle": ("idle turns", "idle turn"),
    "played": ("has played", "played this turn"),
    "scores": ("score", "totals"),
    "target": ("match", "match to", "target score"),
    "my seat": (),
    **dict.fromkeys(_SEATS, ()),
    **dict.fromkeys(PILE_NAMES, ()),
}

_GAP = re.compile(
    r"(\.\.+| to | through |->|→|-(?!of\b|[♠♣♥♦]|[schd]\b|spade|club|heart|diam)(?<!of-))"
)
_OPEN_END = re.compile(r"\.\.|(?:->|→)\W*$")
_ANSWERS = {"no": False, "yes": True, "false": False, "true": True, "n": False, "y": True}
_ANSWERS |= {"0": False, "1": True}
_NUMBER_THEN_CARDS = re.compile(r"\W*\w+\W+(?!and|card|then)\w+.*card")
_SIZES = "give one size for each opponent, as in opponents: 9 7"


def read(sheet: Sheet) -> CrossView:
    array = np.zeros(1, VIEW)
    view = array[0]
    view["drawn"] = NO_CARD
    view["draw_at_end"] = sheet.setting("draw", DRAW)
    view["kings_forced"] = sheet.setting("kings", KINGS_RULE)
    view["plays_forced"] = sheet.setting("plays", PLAYS_RULE)
    _read_deal(sheet, view)
    _read_cards(sheet, view)
    _read_hand_sizes(sheet, view)
    sheet.check_count("players", int(view["players"]))
    sheet.check_count("stock", int(view["stock"]))
    _read_match(sheet, view)
    has_played = _read_turn(sheet, view)
    position = CrossView(array)
    sheet.read("")  # so that an error names no line
    reachable.check_cross(position)
    if has_played is False:
        sheet.read("played")
        reachable.check_start_of_turn(position)
    return position


def _read_deal(sheet: Sheet, view: np.void) -> None:
    for label, full in _FULL_SIZE.items():
        if bare(sheet.read(label)) not in ("", full):
            raise FormatError("only a game with the full deck and four sides can be typed")
    rules = CrossRules(hand_size=count(sheet.read("hand_size"), HAND_SIZE))
    view["other_hand_size"] = rules.blank()["other_hand_size"].item()


def _read_hand_sizes(sheet: Sheet, view: np.void) -> None:
    """The seat is 0, unless the lines are those of a printed view."""
    seat = count(sheet.read("my seat"), 0)
    given = [label for label in ("opponents", "opponent", *_SEATS) if label in sheet.lines]
    held = [size for label in given for size in _read_sizes(sheet, label)]
    players = len(held) + 1
    sheet.read(given[-1] if given else "opponents")
    if not 1 < players <= MAX_SEATS or 0 in held:
        raise FormatError(
            "opponents must give one to three hand sizes above 0, as in opponents: 9 7"
        )
    others = [label for label in _SEATS[:players] if label != f"seat {seat}"]
    if seat >= players or given not in (["opponents"], ["opponent"], others):
        raise FormatError(f"the lines do not say who sits where: {_SIZES}")
    if (stock := CARDS - len(sheet.cards) - sum(held)) < 0:
        raise FormatError(
            f"the opponents cannot hold {sum(held)} cards: only {sum(held) + stock} are unseen"
        )
    own = int(view["hand"]).bit_count()
    by_seat = [*held[:seat], own, *held[seat:]] if given == others else np.roll([own, *held], seat)
    view["hand_sizes"][:players] = by_seat
    view["players"], view["stock"], view["seat"], view["turn"] = players, stock, seat, seat


def _read_sizes(sheet: Sheet, label: str) -> list[int]:
    value = sheet.read(label)
    try:
        sizes = counts(value)
    except FormatError as error:
        raise FormatError(f"{error}: {_SIZES}") from None
    # "opponent 1, 9" and "opponents: 1, 9 cards" are more likely one opponent than two.
    # So is "opponents: 2; 8 9" two, and not three.
    gaps = re.split(r"\w+", value)[1:-1]
    stands_apart = _NUMBER_THEN_CARDS.match(value) or (len(gaps) == 2 and len(set(gaps)) == 2)
    counts_itself = sizes[:1] == [len(sizes) - 1] and stands_apart
    if counts_itself or (label != "opponents" and len(sizes) != 1):
        raise FormatError(f"{brief(value)} is not clear: {_SIZES}")
    return sizes


def _read_match(sheet: Sheet, view: np.void) -> None:
    if not (bare(sheet.read("scores")) or bare(sheet.read("target"))):
        return
    view["target"] = target = valid_target(count(sheet.read("target"), TARGET, "target"))
    players = int(view["players"])
    scores = counts(re.sub(r"(?<=\d)(?:-| - )(?=\d)", " ", sheet.read("scores")), "score")
    totals = valid_scores(scores or [0] * players, players, target)
    is_by_seat = not {"opponents", "opponent"} & sheet.lines.keys()  # as a view prints itself
    view["scores"][:players] = totals if is_by_seat else np.roll(totals, view["seat"])


def _read_turn(sheet: Sheet, view: np.void) -> bool | None:
    """Fill in how far the turn has come, and return what `played` says, if it is given."""
    value = sheet.read("played")
    if (has_played := _ANSWERS.get(bare(value))) is None and bare(value):
        raise FormatError(f"played must be yes or no, not {brief(value)}")
    players, stock = int(view["players"]), int(view["stock"])
    idle = count(re.sub(rf"\bof {players}\W*$", "", sheet.read("idle")), 0)
    if idle and stock:
        raise FormatError(f"no turn is idle until the stock is gone, and it holds {stock}")
    if idle >= players:
        raise FormatError(f"{players} idle turns block the game, so it is over")
    view["has_played"], view["idle"] = bool(has_played), 0 if has_played else idle
    return has_played


def _read_cards(sheet: Sheet, view: np.void) -> None:
    """The cards that are named come first, so that those left out of a pile take what remains."""
    piles: dict[str, list[int]] = {}
    for label in sheet.lines:
        value = sheet.read(label)
        if label == "hand":
            view["hand"] = _card_set(sheet.claim(card) for card in cards(value))
        elif label in PILE_NAMES:
            piles[label] = _read_pile(sheet, label, value)
    sheet.read("hand")
    if not view["hand"]:
        raise FormatError("the hand must have a card, as in hand: 10H 9C")
    for label, named in sorted(piles.items()):  # so that the lines' order changes no guess
        sheet.read(label)
        run = named[:1]
        for card in named[1:]:
            while card not in _fitting(run[-1]):
                run.append(sheet.claim(_next_unnamed(sheet, run[-1], card)))
            run.append(card)
        view["piles"][PILE_NAMES.index(label)] = _card_set(run)


def _read_pile(sheet: Sheet, label: str, value: str) -> list[int]:
    """The cards that a pile names, checked to be a run once its gaps are filled."""
    parts = [cards(part) for part in _GAP.split(value)[::2]]
    named = [sheet.claim(card) for part in parts for card in part]
    if not (parts[0] and parts[-1]) and _OPEN_END.search(value):
        raise FormatError(f"give both ends of {label}, as in KH..6C")
    after_gaps = {part[0] for part in parts if part}
    for upper, lower in pairwise(named):
        _check_step(label, upper, lower, has_gap=lower in after_gaps)
    if named and PILE_NAMES.index(label) < CORNERS and rank_of(CARD_NAMES[named[0]]) != KING:
        raise FormatError(
            f"{label} is a corner and starts with a king, not {CARD_NAMES[named[0]]}: "
            "give it from the king down, as in KH..6C"
        )
    return named


def _check_step(label: str, upper: int, lower: int, has_gap: bool) -> None:
    """Refuse two cards of a pile unless a run leads from one to the other."""
    if lower in _fitting(upper):
        return
    above, below = CARD_NAMES[upper], CARD_NAMES[lower]
    drop = rank_of(above) - rank_of(below)
    could_be_ends = drop > 1 and (is_red(above) != is_red(below)) == drop % 2
    if drop < 0:
        raise FormatError(f"{below} is above {above}: list {label} from its first card down")
    if drop <= 1 or not has_gap:
        offer = f"; for a run with these ends, write {above}..{below}" if could_be_ends else ""
        raise FormatError(f"{label} is not a run: {misfit(below, above)}{offer}")
    if not could_be_ends:
        raise FormatError(f"no run leads from {above} to {below}, since colours alternate")


def _next_unnamed(sheet: Sheet, top: int, end: int) -> int:
    """A card that fits `top` and lies nowhere else. Its suit is a guess, which changes nothing."""
    fitting = _fitting(top)
    for card in fitting:
        if card not in sheet.cards:
            return card
    one, other = (f"{CARD_NAMES[card]} is on line {sheet.cards[card]}" for card in fitting)
    name = CARD_NAMES[fitting[0]]
    wanted = f"{'red' if is_red(name) else 'black'} {RANK_NAMES[rank_of(name)]}"
    raise FormatError(f"the run down to {CARD_NAMES[end]} needs a {wanted}, but {one} and {other}")


def _fitting(top: int) -> list[int]:
    return list(members(int(FITS[top])))


def _card_set(cards: Iterable[int]) -> int:
    return sum(1 << card for card in cards)
