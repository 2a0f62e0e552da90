"""The one rule for what may be passed over: a title names no card, no count and no rule."""

import re

from kc_env.core import notation
from kc_env.parsing.values import NUMBER_WORDS

GAME_NAME = r"\b(?:king'?s'? ?(?:in the )?corners?|corner kings)\b"

_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sept?(?:ember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_NUMBERED = (
    "game|hand|deal|round|turn|move|position|puzzle|table|sheet|page|column|card|copy|solitaire"
    r"|example|exercise|problem|question|lesson|case|test|day|week|number|no\.?"
)
_STATING_NOTHING = (
    GAME_NAME,
    r"\bas of\b|\bplayed (?:on|at|in|by|with|against)\b",
    r"^\W*should i (?:play|place|move|keep|hold) (?:the |my )?\w+\W*\?\W*$",  # about one card
    r"\b(?:\d{4}[-/.]\d\d?[-/.]\d\d?(?:t[\d:]+z?)?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|[2-9]\d))\b",
    rf"\b(?:\d\d?[ -]{_MONTH}|{_MONTH} \d\d?|\d+(?:st|nd|rd|th))\b",  # 3 May, 2nd
    r"\b(?:\d\d?(?::\d\d)? ?[ap]m|\d\d(?::\d\d)+)\b",  # 9 pm, 21:30
    # "Game 3", but not "hand 3 of hearts"
    rf"\b(?:{_NUMBERED}) ?\d+\b(?! ?(?:cards|points|of|[♠♣♥♦]|[schd]\b|spade|club|heart|diamond))",
)
_STATING_SOMETHING = (
    # a count, or half a card
    rf"(?<!\d)\d{{1,3}}(?!\d)|\b(?:{'|'.join(NUMBER_WORDS[2:])})\b",
    rf"\b(?:(?:{'|'.join(NUMBER_WORDS[2:])})e?s|\w+teen|(?:twen|thir|for|fif)ty|hundred)\b",
    r"\b(?:ace|queen|king)s?\b|\bjack(?:s| of)\b|\b[jqk]\b|\w[♠♣♥♦]",
    # a rule's name or its value
    r"\b(?:draw|plays|played|remov|discard|idle|stock|score|shown|row\b|rule|variant)|^\W*win\b",
    r"\bpoints\b|pick up|taken out",
    r"forced|optional|faces|\bmust\b|play what|game\W+(?:cross|solitaire)|\w ?= ?\w",
    # a short answer, under a label that is not ours
    r"(?<!the )\b(?:yes|no|true|false|start|end)\W*$",
    r"[:,;]\W{0,3}(?:(?:one|[ynatjqk])\b\W{0,3}){1,4}\W*$",
    # a pile with a slip in it: "NE KX", "NJS", "north JX"
    r"^\W*[ns]?[nesw](?:\b|.?[atjqk][schd]\b)",
    r"^\W*(?:(?:north|south|east|west)\W*)+ \w{1,3}\W*$",
)


def is_title(line: str) -> bool:
    """Whether a tidied line is free of cards, counts and rules, even of misspelled ones."""
    rest = re.sub("|".join(_STATING_NOTHING), " ", line.replace("_", " "))
    return not notation.find_cards(rest) and not re.search("|".join(_STATING_SOMETHING), rest)
