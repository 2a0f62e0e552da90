"""The TOML of recipes and of overrides, before any key is checked."""

import os
import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from kc_env.core import files
from kc_env.core.errors import FormatError, OptionError, brief
from kc_training.recipes.spelling import folded, plain_text

VERSION = 1
_BUILT_IN = Path(__file__).parent
_MAX_BYTES = 100_000
_MAX_DEPTH, _MAX_BITS = 16, 256
_TOO_DEEP = f"it nests keys or lists more than {_MAX_DEPTH} deep"
_TOO_LONG = f"it holds a number of more than {_MAX_BITS} bits"
# tomllib's time grows with the square of a dotted key's length, so those are refused unread.
_LONG_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){200}""")


def read_document(recipe: files.PathLike, keys: Collection[str]) -> dict[str, Any]:
    """The TOML of a recipe, with only its version checked. `keys` tell a title from a typo."""
    names = sorted(path.stem for path in _BUILT_IN.glob("*.toml"))
    if not isinstance(recipe, str | os.PathLike):
        raise OptionError(f"a recipe must be a name, a path or a Recipe, not {brief(recipe)}")
    # pathlib would raise for a name that is too long, or an unknown user's home.
    if recipe not in names and not os.path.exists(os.path.expanduser(recipe)):  # noqa: PTH110, PTH111
        raise OptionError(
            f"there is no recipe {brief(str(recipe))}: give {', '.join(names)} or a TOML file"
        )
    path = _BUILT_IN / f"{recipe}.toml" if recipe in names else recipe
    text = files.read_text(path, _MAX_BYTES)
    try:
        try:
            document = _parse(text, str(recipe))
        except tomllib.TOMLDecodeError:  # only now, since a path may contain curly quotes
            document = _parse(plain_text(text, keys), str(recipe))
    except tomllib.TOMLDecodeError as error:
        raise FormatError(f"{recipe} is not valid TOML: {error}") from None
    document = dict(folded(document, str(recipe)))
    if type(version := document.get("version", VERSION)) is not int:
        raise FormatError(f"{recipe}: version must be a whole number, not {brief(version)}")
    if version != VERSION:
        raise FormatError(
            f"{recipe} has format version {brief(version)}, and this release reads up to {VERSION}"
        )
    return document


def parse_override(text: str) -> tuple[str, Any]:
    """`key=value` from the command line. The value is TOML, or else plain text."""
    # An opponent's name may hold an = of its own, and its weight cannot.
    parts = text.rpartition("=") if text.startswith("opponents.") else text.partition("=")
    key, equals, value = (part.strip() for part in parts)
    if not (key and equals):
        raise OptionError(
            f"write an override as key=value, such as ppo.games=256, not {brief(text)}"
        )
    try:
        return key, _parse(f"value = {value}", f"the value of {brief(key)}")["value"]
    except tomllib.TOMLDecodeError:
        if listed := re.fullmatch(r"\[([^][\"']*)\]", value):  # the shell removed the quotes
            return key, [word.strip() for word in listed[1].split(",") if word.strip()]
        return key, value


def check_limits(value: Any, name: str, depth: int = 0) -> None:
    """Refuse values that are nested too deeply, or too large, to check and quote safely."""
    if depth > _MAX_DEPTH:
        raise FormatError(f"{name} cannot be read: {_TOO_DEEP}")
    if isinstance(value, int) and value.bit_length() > _MAX_BITS:
        raise FormatError(f"{name} cannot be read: {_TOO_LONG}")
    if isinstance(value, dict | list | tuple):
        for inner in (*value, *value.values()) if isinstance(value, dict) else value:
            check_limits(inner, name, depth + 1)


def _parse(text: str, name: str) -> dict[str, Any]:
    if _LONG_KEY.search(text):
        raise FormatError(f"{name} cannot be read: {_TOO_DEEP}")
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        raise
    except (RecursionError, ValueError) as error:
        cause = _TOO_LONG if isinstance(error, ValueError) else _TOO_DEEP
        raise FormatError(f"{name} cannot be read: {cause}") from None
    check_limits(document, name)
    return document
