"""The arguments after `file.py:Class`. They are read as literals, and never run."""

import ast
import re
from typing import Any

from kc_env.core.errors import AgentError, brief

_BEFORE_A_KEY = re.compile(r"[:,]\s*(?=\w+\s*=)")
_FORMS = "write them as :depth=3,style=bold or as (3, style='bold')"


def read_arguments(text: str) -> tuple[list[Any], dict[str, Any]]:
    """The positional and keyword arguments in `:key=value,...` or in `(...)`."""
    try:
        positional, pairs = _of_call(text) if text.startswith("(") else ([], _of_pairs(text))
    except (SyntaxError, ValueError):
        raise AgentError(f"cannot read the arguments {brief(text)}: {_FORMS}") from None
    keys = [key for key, _ in pairs]
    if twice := [key for key in keys if keys.count(key) > 1]:
        raise AgentError(f"the argument {twice[0]} is given twice")
    return positional, dict(pairs)


def _of_call(text: str) -> tuple[list[Any], list[tuple[str, Any]]]:
    match ast.parse(f"agent{text}", mode="eval").body:
        case ast.Call(ast.Name(), positional, keywords) if all(each.arg for each in keywords):
            pairs = [(str(each.arg), ast.literal_eval(each.value)) for each in keywords]
            return list(map(ast.literal_eval, positional)), pairs
    raise ValueError(text)


def _of_pairs(text: str) -> list[tuple[str, Any]]:
    before, *pairs = _BEFORE_A_KEY.split(text)
    if before:
        raise ValueError(text)
    halves = (pair.partition("=") for pair in pairs)
    return [(key.strip(), _literal_or_text(value.strip())) for key, _, value in halves]


def _literal_or_text(value: str) -> Any:
    """A shell removes a string's quotes, and the text "false" would count as true."""
    try:
        return ast.literal_eval(value.title() if value in ("true", "false") else value)
    except (SyntaxError, ValueError):
        return value
