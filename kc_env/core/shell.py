"""Commands that are printed for the user to paste into a shell."""

import re
import shlex
import sys

_NEEDS_NO_QUOTES = re.compile(r"[\w+=:./-]+")
_SPECIAL_IN_DOUBLE_QUOTES = re.compile(r'["$`\\!]')  # to a POSIX shell


def command_line(*words: object) -> str:
    """The words as one command. It prefers double quotes, the only kind that cmd.exe knows."""
    return " ".join(_quoted(str(word)) for word in words)


def _quoted(word: str) -> str:
    if _NEEDS_NO_QUOTES.fullmatch(word):
        return word
    if sys.platform != "win32" and _SPECIAL_IN_DOUBLE_QUOTES.search(word):
        return shlex.quote(word)
    return f'"{word}"'
