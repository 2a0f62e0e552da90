"""House rules in words, as hints, menus and the rules summary print them."""

import re

from kc_env.core.rules import Rules
from kc_env.cross.rules import HAND_SIZE

# For each value of a rule, the words that a hint uses and a pattern for all its other wordings.
_WORDINGS = {
    ("draw", "start"): (
        "draw before your moves",
        r"before your moves|draw a card, make as many moves as you like, and end your turn",
    ),
    ("draw", "end"): (
        "draw after your moves",
        r"after your moves|make as many moves as you like, end your turn, and draw a card"
        r"|draw when you end your turn",
    ),
    ("plays", "optional"): (
        "cards may be held back",
        r"plays\W*may be held back|may hold back any card(?! but)",
    ),
    ("plays", "forced"): (
        "play every card you can",
        r"(must )?plays? every card (that )?(you|it) can(, but you need not move a pile)?"
        r"|every card that can be played must be|(plays|(playable )?cards)\W*must be played"
        r"|cannot end a turn while a card in your hand has a place",
    ),
    ("kings", "optional"): ("kings may be held back", r"may be held back"),
    ("kings", "forced"): (
        "kings must be played",
        r"must be played( before the turn ends)?|may hold back any card but a king|forced kings"
        r"|cannot end a turn with a king in your hand",
    ),
    ("win", "clear"): (
        "win when only face cards are left",
        r"only face cards are left"
        r"|get through the stock and leave only the twelve face cards on the board",
    ),
    ("win", "faces"): (
        "win when all face cards are placed",
        r"all (twelve )?face cards are placed|place all twelve face cards on the board"
        r"|placing the twelfth face card wins",
    ),
    ("removal", "all"): ("remove every ten and pair", r"every ten and pair|all of them must go"),
    ("removal", "optional"): (
        "removal may stop early",
        r"may stop early|while there is stock, you may stop as soon as a slot is free"
        r"|once a slot is free you may stop removing",
    ),
}
_PHRASES = {
    rf"(and )?({rule}\W*)?(you )?({words}(?! before)|{others})": f"{rule}: {value}"
    for (rule, value), (words, others) in _WORDINGS.items()
} | {
    r"(?:hand.size\W*)?(?:each player is )?dealt (\d+) cards": r"hand size: \1",
    r"(match\W*)?(no, )?single games?": "target:",
    r"(?:match\W*)?to (\d+) points": r"target: \1",
    r"when someone reaches (\d+), the lowest score wins the match": r"target: \1",
    r"in this match to (\d+) you have (\d+), against": r"target: \1; scores: \2",
}
_PATTERNS = {re.compile(rf"\b(?:{words})\b\.?"): f";{line}" for words, line in _PHRASES.items()}


def with_labels(line: str) -> str:
    """A tidied line, with each rule that it gives in words rewritten as a label and a value."""
    for pattern, labelled in _PATTERNS.items():
        line = pattern.sub(labelled, line)
    return line


def in_words(rules: Rules) -> str:
    """The house rules in force, as a line that a position file may repeat."""
    chosen = {key: words for key, (words, _) in _WORDINGS.items() if key in vars(rules).items()}
    if ("plays", "forced") in chosen:  # which leaves no king to hold back
        chosen.pop(("kings", "optional"), None)
    parts = list(chosen.values())
    if (hand_size := vars(rules).get("hand_size", HAND_SIZE)) != HAND_SIZE:
        parts.append(f"dealt {hand_size} cards")
    return f"Rules: {'; '.join(parts)}."
