"""Reading a recipe as people type or paste it: under a title, in a fence, in any letter case."""

import os
import re
from collections.abc import Collection
from typing import Any

from kc_env.core.errors import FormatError, brief

# What word processors and web pages put into text that is pasted from them.
_TYPOGRAPHY = str.maketrans({"\u00a0": " ", "“": '"', "”": '"', "−": "-", "\u200b": None})
_FENCE = re.compile(r"^[ \t]*```\w*[ \t]*$", re.MULTILINE)
_WORDS_FOR_AGENTS = ("self", "snapshots", "best")


def plain_text(text: str, keys: Collection[str]) -> str:
    """The text as TOML, with its lines where they were.

    A title is a line above the first `=` or `[` that has no word of any key at its start, before a
    colon or beside a number. Anything else may be a mistyped setting, and is left in.
    """
    word = rf"\b(?:{'|'.join({part for key in keys for part in key.split('_')})})s?\b"
    setting = re.compile(rf"^\W*{word}|{word}\s*[:\d]|\d\w*\s*{word}|:\s*[\d.]+\s*$", re.IGNORECASE)
    lines = _FENCE.sub("", text.translate(_TYPOGRAPHY)).split("\n")
    for number, line in enumerate(lines):
        if line.lstrip().startswith("#"):
            continue
        if "=" in line or line.lstrip().startswith("[") or setting.search(line.replace("_", " ")):
            break
        lines[number] = ""
    return "\n".join(lines)


def folded(value: Any, name: str, key: str = "") -> Any:
    """A document with its keys and words in lower case. The names of agents may be paths."""
    names_agents = key.rpartition(".")[2] in ("opponents", "init")
    if isinstance(value, list):
        return [folded(each, name, key) for each in value]
    if isinstance(value, str):
        return _agent(value) if names_agents else value.lower()
    if not isinstance(value, dict):
        return value
    table: dict[str, Any] = {}
    for given, inner in value.items():
        section, dot, rest = given.partition(".")  # a sweep's keys are dotted
        own = section.lower() + dot + (rest if section.lower() == "opponents" else rest.lower())
        own = _agent(given) if names_agents else own
        if own in table:
            raise FormatError(f"{name} gives {brief(own)} twice")
        table[own] = folded(inner, name, "" if names_agents else own)
    return table


def _agent(name: str) -> str:
    is_a_word = name.lower() in _WORDS_FOR_AGENTS and not os.path.exists(name)  # noqa: PTH110
    return name.lower() if is_a_word else name
