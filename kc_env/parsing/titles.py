"""The one rule for what may be passed over: a title has no card, no count and no rule in it."""

import re

from kc_env.core import notation
from kc_env.parsing.values import NUMBER_WORDS

GAME_NAME = r"\b(?:king'?s'? ?(?:in the )?corners?|corner kings)\b"

_MONTHS = "january february march april may june july august september october november december"
_MONTH = "|".join(f"{name}|{name[:3]}" for name in _MONTHS.split()) + "|sept"
_DATE = rf"\d{{4}}(\W\d\d?){{2}}t?|(\d\d?[-/.]){{2}}[2-9]\d+|\d\d?[ -]({_MONTH})|({_MONTH}) \d\d?"
_TIME = r"\d\d?(:\d\d)? ?[ap]m|(\S+t)?\d\d(:\d\d)+z?"
_NUMBERED = "game hand deal round turn move position puzzle table sheet page column card copy no"
_NUMBERED += " solitaire example exercise problem question lesson case test day week number version"
_SUIT = r"[♠♣♥♦]|[schd]\b|spade|club|heart|diamond"
_NUMBERING = rf"({_NUMBERED.replace(' ', '|')})\W*\d+\b(?! ?(cards|points|(of )?({_SUIT})))"
_AS = r"as (of|(i|we) left|it stands)"  # in any other phrase it may be the ace of spades
_HEADING = re.compile(
    rf"{GAME_NAME}|\b({_TIME}|{_DATE}|{_NUMBERING}|\d+(st|nd|rd|th)|q[1-4] \d{{4}}|{_AS})\b"
    r"|\bmatch \d\b|^\W*should i (play|place|move|keep|hold) (the |my )?\w+\W*$"
)
_CARD = r"ace|jack(?=s| of)|queen|king|[jqk]|(?<!')[at]\W*$"
_PILE = r"^\W*([ns]?[nesw](.?[atjqk][schd])?|((north|south|east|west)\W*)+ \w{1,3}\W*$)"
_COUNT = "|".join(NUMBER_WORDS[2:]) + r"|\w+teen|(twen|thir|for|fif)ty|hundred|[a-z]*\d{1,3}[a-z]*"
_RULE = (
    r"draw\w*|pick up|plays|play what|must|forced|optional|remov\w+|discard\w*|faces|rule|variant"
    r"|stock|idle|shown|score|points|row|game\W+(cross|solitaire)"
    r"|compulsory|mandatory|have to play|play everything|no (pass|hold)\w*|lead|standing"
    r"|(?<!the )(yes|no|y|n|true|false|start|end)\W*$"
)
_STATEMENT = re.compile(rf"(?<!\w)({_CARD}|{_PILE}|{_COUNT}|{_RULE})(e?s)?(?!\w)")


def is_title(line: str) -> bool:
    """Whether a tidied line states nothing. The game's name, a date and `Game 3` are nothing."""
    rest = _HEADING.sub(" ", line.replace("_", " "))
    return not (notation.find_cards(rest) or _STATEMENT.search(rest))
