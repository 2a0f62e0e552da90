"""The Rules page: the rules in force with their pictures, the game's words, and short advice."""

from dataclasses import dataclass

from kc_env.cross.scoring import KING_PENALTY
from kc_play.settings import Settings


@dataclass(frozen=True)
class Rule:
    text: str
    picture: tuple[tuple[str, ...], ...] = ()
    """Rows of parts. A part is a pile ("9S 8H"), an empty place ("[]", "[K]"), or a sign."""
    caption: str = ""
    """What the picture shows, in words that can stand in for it."""


@dataclass(frozen=True)
class Rulebook:
    rules: tuple[Rule, ...]
    words: tuple[tuple[str, str], ...]
    """Each word of the game, and what it means."""
    advice: tuple[tuple[str, str], ...]
    """Each piece of strategy, and why it pays."""

    @property
    def rule_lines(self) -> list[str]:
        return [f"{rule.text} {rule.caption}".strip() for rule in self.rules]


_COLOURS = ("Colour", "Hearts and diamonds are red. Spades and clubs are black.")
_STOCK = ("Stock", "The face-down cards that are still to be drawn.")
_CROSS_WORDS = (
    ("Hand", "The cards that you hold. Nobody else can see them."),
    _STOCK,
    ("Rank", "From high to low: king (K), queen (Q), jack (J), 10 down to 2, and ace (A)."),
    _COLOURS,
    (
        "Pile",
        "Cards that lie on each other. Its first card is the highest, and its top the lowest.",
    ),
    ("Side", "One of the four places next to the stock: north, east, south and west."),
    ("Corner", "One of the four places between the sides, such as north-west."),
    ("Go out", "Play your last card, and so win."),
    ("Hold back", "Keep a card that you could play."),
    ("Pass", "End your turn without a move."),
)
_SOLITAIRE_WORDS = (
    _STOCK,
    ("Slot", "One of the sixteen places on the board."),
    ("Face card", "A jack (J), a queen (Q) or a king (K). Once placed, it stays."),
    ("King slot", "A slot that is marked K. Queens and jacks have their own in the same way."),
    ("Centre", "The four slots in the middle, which no face card can use."),
    ("Pair", "Two cards that add up to ten, such as 3 and 7, or an ace (A) and 9."),
)

_GO_OUT = (
    "Look for a way to go out.",
    "Before each move, check whether moving piles would make room for your whole hand.",
)
_EMPTY_SIDE = (
    "Make the most of an empty side.",
    "It takes any card, so give it one that has no other place, or one that your other cards can "
    "follow.",
)
_SOLITAIRE_ADVICE = (
    (
        "Use the centre for cards that will stay.",
        "Jacks, queens and kings never need it, so a card that completes no pair is safest there.",
    ),
    (
        "Keep a slot free for each kind of face card.",
        "When you must use their slots, take those of the kind with the fewest cards to come.",
    ),
    (
        "Lend those slots to cards that will leave.",
        "A ten goes as soon as the board is full, and so does a card that completes a pair.",
    ),
    ("Remove with care.", "Of two cards of one rank, remove the one on a face card's slot."),
)
SOLITAIRE_ODDS = "Even the hints win only 7 or 8 random deals in 100."


def rulebook(settings: Settings) -> Rulebook:
    if settings.game == "cross":
        return Rulebook(_cross(settings), _CROSS_WORDS, _cross_advice(settings))
    return Rulebook(_solitaire(settings), _SOLITAIRE_WORDS, _SOLITAIRE_ADVICE)


def _cross(settings: Settings) -> tuple[Rule, ...]:
    turn = "You draw a card, make as many moves as you like, and end your turn."
    if settings.draw == "end":
        turn = "You make as many moves as you like, end your turn, and draw a card."
    holding = "You may hold back any card."
    if settings.kings == "forced":
        holding = "You may hold back any card but a king."
    if settings.plays == "forced":
        holding = "You must play every card that you can, but you need not move a pile."
    rules = (
        Rule(
            f"Be the first to play all your cards. Each player is dealt {settings.hand_size} cards."
        ),
        Rule(f"{turn} {holding}"),
        Rule(
            "A card goes on a pile whose top card is one rank higher and of the other colour. "
            "Aces are low.",
            (("8H", "on", "9S", "makes", "9S 8H"),),
            "A red 8 goes on a black 9.",
        ),
        Rule(
            "Only a king starts a corner.",
            (("KS", "on", "[K]", "then", "KS QH"),),
            "A black king opens a corner, and a red queen can follow.",
        ),
        Rule(
            "A whole side pile moves onto any pile that its first card fits, or to an empty corner "
            "if that card is a king. Corner piles never move.",
            (("7C 6D", "on", "8H", "makes", "8H 7C 6D"),),
            "A pile that starts with a black 7 moves onto a red 8.",
        ),
        Rule(
            "Any card from your hand may fill an empty side.",
            (("JD", "on", "[]", "makes", "JD"),),
            "A jack starts a new pile, as any other card could.",
        ),
        Rule(
            "Once the stock is gone, a whole round without a move blocks the game, and fewest "
            "cards wins."
        ),
    )
    scoring = Rule(
        f"After each game a king in your hand costs {KING_PENALTY} points and any other card 1. "
        f"When someone reaches {settings.match}, the lowest score wins the match."
    )
    return (*rules, scoring) if settings.match else rules


def _cross_advice(settings: Settings) -> tuple[tuple[str, str], ...]:
    if settings.plays == "forced":
        return (
            _GO_OUT,
            _EMPTY_SIDE,
            (
                "Move a pile only when it pays.",
                "It frees a side for one more of your cards, but the others can then play on that "
                "card.",
            ),
        )
    kings = (
        ("Play your kings.", f"One that is left in your hand costs {KING_PENALTY} points.")
        if settings.match
        else ("Keep your kings.", "A king always has a place, and opens a corner for everybody.")
    )
    return (
        _GO_OUT,
        (
            "Hold cards back.",
            "A card on the table is a place for someone else's. Gather cards that follow each "
            "other, and play them all in one turn.",
        ),
        *[kings] * (settings.kings == "optional"),
        _EMPTY_SIDE,
        (
            "Take care when the stock is gone.",
            "If nobody moves, fewest cards wins. So play the cards that the others cannot use.",
        ),
    )


def _solitaire(settings: Settings) -> tuple[Rule, ...]:
    goal = "Get through the stock and leave only the twelve face cards on the board."
    if settings.win == "faces":
        goal = "Place all twelve face cards on the board."
    extent = "All of them must go."
    if settings.removal == "optional":
        extent = "While there is stock, you may stop as soon as a slot is free."
    edge, middle = ("[K]", "[Q]", "[Q]", "[K]"), ("[J]", "[]", "[]", "[J]")
    return (
        Rule(goal),
        Rule(
            "Place each card on a free slot. Kings go only in the corners, queens on the top and "
            "bottom edges, and jacks on the left and right edges. Aces to tens go anywhere.",
            (edge, middle, middle, edge),
            "Each slot on the edge is marked for its face card.",
        ),
        Rule(
            "When the board is full or the stock is gone, remove tens, and pairs that add up to "
            f"ten. An ace counts 1. {extent}",
            (("10D", "or", "3C", "+", "7H"),),
            "A 10 goes alone, and a 3 goes with a 7.",
        ),
        Rule(
            "You lose if a face card finds no free slot of its own, or if the board fills with "
            "nothing to remove."
        ),
        Rule(f"This game is seldom won. {SOLITAIRE_ODDS} Deals offers ones that they do win."),
    )
