"""What the menus of both front ends offer, and what they say of each choice."""

from dataclasses import dataclass

from kc_play import words
from kc_play.levels import LEVELS, ladder
from kc_play.rulebook import SOLITAIRE_ODDS
from kc_play.settings import HINTS_WIN


@dataclass(frozen=True)
class Offer:
    value: str | bool
    label: str
    note: str = ""


@dataclass(frozen=True)
class LevelOffer(Offer):
    place: int = 0
    """On the ladder, where 1 is the easiest. Levels of one strength share one."""
    places: int = 0
    wants_forced: bool = False
    """Whether `plays=forced` is recommended with it."""


GAMES = (
    Offer("cross", "Cross", "The usual game. Be the first to play all your cards."),
    Offer("solitaire", "Solitaire", "On your own. Frame the board with the face cards."),
)
GUIDE = Offer("guide", "Learn to play", "A short guided deal of the cross game.")
DAILY = Offer("day", "Deal of the day", "The same cards for everyone, and new ones tomorrow.")
NUMBER = Offer("number", "Deal by number", "Play a friend's deal, or pass yours on.")
DEALS = (
    Offer(HINTS_WIN, "Hints win", "Following every hint wins. Can you do it without them?"),
    Offer(True, "Winnable", "A win is possible, but the hints win only about 1 in 7."),
    Offer(False, "Any deal", SOLITAIRE_ODDS),
)
_HOLDERS = words.listed([name.title() for name, level in LEVELS.items() if level.holds_back])
FREE = Offer("optional", "Free game", "Anyone may hold cards back.")
FORCED = Offer(
    "forced",
    "Play every card you can",
    f"Recommended with {_HOLDERS}, which otherwise hold cards back.",
)
SWITCHES = (
    Offer("auto_end", "End my turn by itself when I have no move"),
    Offer("take_back", "Let moves be taken back until the turn ends"),
)


def levels(plays: str) -> list[LevelOffer]:
    """The levels as they play under this rule, easiest first."""
    rungs = ladder(plays)
    return [
        LevelOffer(
            level.name,
            level.name.title(),
            level.forced_note if plays == "forced" else level.note,
            place,
            len(rungs),
            level.holds_back and plays != "forced",
        )
        for place, rung in enumerate(rungs, start=1)
        for level in rung
    ]


def deals_label(winnable: bool | str) -> str:
    """Short enough for a toolbar."""
    return next(each.label for each in DEALS if each.value == winnable).removesuffix(" deal")
