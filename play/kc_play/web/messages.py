"""What a browser may say, and what it is told."""

import json
from dataclasses import replace
from pathlib import PurePath
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from kc_env import OptionError
from kc_env.core import files
from kc_env.core.errors import brief
from kc_env.core.options import one_of
from kc_play.levels import CUSTOM, LEVELS, level_of
from kc_play.session import Session
from kc_play.settings import HOUSE_RULES

_SETTINGS: dict[str, type[Any]] = {
    "game": str,
    "level": str,
    "players": int,
    "speed": str,
    "winnable": bool,
    **{
        rule: type(next(iter(values)))
        for rules in HOUSE_RULES.values()
        for rule, values in rules.items()
    },
}
"""All that a browser may change. `opponents` is not among them, because it can name a path."""
_KINDS = {str: "text", int: "a whole number", bool: "true or false"}
_EVENTS_SENT = 40

_Value = TypeVar("_Value")


async def read(request: Request) -> dict[str, Any]:
    # No form on another site can send this type, even from a browser that gives no Origin.
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        raise HTTPException(415, "A request must be application/json.")
    body = files.parse_json((await request.body()).decode(errors="replace"), "the request")
    if not isinstance(body, dict):
        raise OptionError(f"the request must be an object, not {brief(body)}")
    return body


def required(body: dict[str, Any], name: str, kind: type[_Value]) -> _Value:
    value = body.get(name)
    if type(value) is not kind:
        raise OptionError(f"{name} must be {_KINDS[kind]}, not {brief(value)}")
    return value


def optional(body: dict[str, Any], name: str, kind: type[_Value]) -> _Value | None:
    return None if body.get(name) is None else required(body, name, kind)


def changes(body: dict[str, Any], opponents: tuple[str, ...]) -> dict[str, Any]:
    """The settings that a request changes. The level `CUSTOM` stands for `opponents`."""
    names = [one_of("a setting", name, tuple(_SETTINGS)) for name in body if name != "revision"]
    wanted: dict[str, Any] = {name: required(body, name, _SETTINGS[name]) for name in names}
    if wanted.get("level") == CUSTOM and opponents:
        del wanted["level"]
        wanted["opponents"] = opponents
        if len(opponents) > 1:
            wanted["players"] = len(opponents) + 1
    return wanted


def choices(opponents: tuple[str, ...]) -> dict[str, Any]:
    """What the page's menus offer."""
    levels = [
        {"value": level.name, "label": level.name.title(), "note": level.note}
        for level in LEVELS.values()
    ]
    if opponents and level_of(opponents) == CUSTOM:
        names = ", ".join(PurePath(name).name for name in opponents)
        levels.append({"value": CUSTOM, "label": CUSTOM.title(), "note": names})
    house_rules = {
        game: {
            rule: [{"value": value, "label": label} for value, label in labels.items()]
            for rule, labels in rules.items()
        }
        for game, rules in HOUSE_RULES.items()
    }
    return {"levels": levels, "house_rules": house_rules}


def snapshot_of(session: Session) -> dict[str, Any]:
    """The snapshot, less the paths on this machine and the older events."""
    snapshot = session.snapshot()
    players = [vars(player) | {"agent": ""} for player in snapshot.players]
    if snapshot.level == CUSTOM:
        for sent, player in zip(players[1:], snapshot.players[1:], strict=True):
            sent["agent"] = PurePath(player.agent).name
    ending = snapshot.ending
    # Undo takes the same deal up again, and a match's next deal follows from this one.
    if ending and (snapshot.can_undo or (snapshot.match and snapshot.match.goes_on)):
        ending = replace(ending, seed=None)
    return vars(snapshot) | {
        "ending": ending,
        "settings": {key: v for key, v in vars(snapshot.settings).items() if key in _SETTINGS},
        "players": players,
        "events": snapshot.events[-_EVENTS_SENT:],
        "notices": session.take_notices(),
    }


def answer(status: int = 200, **parts: Any) -> Response:
    """JSON, in which a dataclass is an object of its fields."""
    text = json.dumps(parts, default=vars, separators=(",", ":"))
    return Response(text, status, media_type="application/json")
