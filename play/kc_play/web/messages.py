"""What a browser may say, and what it is told."""

import hashlib
import json
from pathlib import PurePath
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from kc_env import OptionError
from kc_env.core import files
from kc_env.core.options import one_of
from kc_play import offers
from kc_play.levels import CUSTOM, LEVELS, level_of
from kc_play.saves import MAX_NAME, Seat
from kc_play.schemas import validated
from kc_play.settings import HOUSE_RULES, HUMAN
from kc_play.snapshot import Snapshot
from kc_play.stored_table import new_id

EVENTS_SENT = 40


class Message(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)


class AtRevision(Message):
    revision: int


class Move(AtRevision):
    move: str


class HintRequest(AtRevision):
    expert: bool = False


class ReviewRequest(Message):
    seat: int | None = None
    game: int | None = None


class Join(Message):
    name: str
    secret: Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
    seat: int | None = None


class SeatChange(Message):
    seat: int
    kind: Literal["computer", "stand-in", "wait", "open"]
    level: str | None = None


class Repeatable(Message):
    """A request that may make a table. With the same `request`, it gives the same table."""

    request: Annotated[str, Field(pattern=r"^[A-Za-z0-9]{8,64}$")] | None = None

    @property
    def table_id(self) -> str | None:
        if self.request is None:
            return None
        return new_id(int.from_bytes(hashlib.sha256(self.request.encode()).digest()))


class PlayFrom(Repeatable):
    step: int
    game: int | None = None


class GivenDeal(Repeatable):
    source: Literal["guide", "day", "number"]
    game: Literal["cross", "solitaire"] = "cross"
    """Whose deal of the day."""
    number: str = ""


class Choices(Message):
    """All that a browser may set. `opponents` is not among them, because it can name a path."""

    game: str | None = None
    level: str | None = None
    players: int | None = None
    speed: str | None = None
    draw: str | None = None
    kings: str | None = None
    plays: str | None = None
    hand_size: int | None = None
    match: int | None = None
    win: str | None = None
    removal: str | None = None
    winnable: bool | Literal["hints"] | None = None
    auto_end: bool | None = None
    take_back: bool | None = None
    hints: bool | None = None

    def as_settings(self, opponents: tuple[str, ...]) -> dict[str, Any]:
        settings = self.model_dump(exclude_none=True, exclude={"request", "level"})
        if self.level is not None:
            settings["opponents"] = agents = agents_of(self.level, opponents)
            if len(agents) > 1:
                settings.setdefault("players", len(agents) + 1)
        return settings


class Change(Choices, Repeatable):
    pass


class NewSeat(Message):
    kind: Literal["here", "guest", "computer"]
    name: str = ""
    level: str = "hard"

    def as_seat(self, opponents: tuple[str, ...]) -> Seat:
        if self.kind == "computer":
            return Seat("computer", agent=agents_of(self.level, opponents)[0])
        return Seat(self.kind, self.name.strip() if self.kind == "here" else "")


class NewTable(Repeatable):
    settings: Choices | None = None
    seats: Annotated[list[NewSeat], Field(min_length=2, max_length=4)] | None = None
    hints: bool = False


_Message = TypeVar("_Message", bound=Message)


async def read(request: Request, kind: type[_Message]) -> _Message:
    # No form on another site can send this type, even from a browser that gives no Origin.
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        raise HTTPException(415, "A request must be application/json.")
    text = (await request.body()).decode(errors="replace")
    return validated(kind, files.parse_json(text, "the request"))


def agents_of(level: str, opponents: tuple[str, ...]) -> tuple[str, ...]:
    """A level's agent. The level `CUSTOM` stands for the agents named at the start."""
    if level != CUSTOM:
        return (LEVELS[one_of("level", level, LEVELS)].agent,)
    if not (agents := tuple(name for name in opponents if name != HUMAN)):
        raise OptionError("kc serve was started without an agent of your own")
    return agents


def menus(opponents: tuple[str, ...]) -> dict[str, Any]:
    """What the page's menus offer."""
    custom = []
    agents = [name for name in opponents if name != HUMAN]
    if agents and level_of(agents) == CUSTOM:
        names = ", ".join(PurePath(name).name for name in agents)
        custom.append(offers.LevelOffer(CUSTOM, CUSTOM.title(), names))
    house_rules = {
        game: {
            rule: [{"value": value, "label": label} for value, label in labels.items()]
            for rule, labels in rules.items()
        }
        for game, rules in HOUSE_RULES.items()
    }
    return {
        "games": offers.GAMES,
        "given": (offers.GUIDE, offers.DAILY, offers.NUMBER),
        "deals": offers.DEALS,
        "plays": (offers.FREE, offers.FORCED),
        "levels": {rule: offers.levels(rule) + custom for rule in HOUSE_RULES["cross"]["plays"]},
        "switches": offers.SWITCHES,
        "house_rules": house_rules,
        "max_name": MAX_NAME,
    }


def sendable(snapshot: Snapshot) -> dict[str, Any]:
    """The snapshot without the opponents' paths, and for a guest without the solitaire's rules."""
    settings = vars(snapshot.settings) | {"hints": snapshot.allows_hints}
    del settings["opponents"]
    if not snapshot.is_host:
        settings |= {"win": "clear", "removal": "all", "winnable": False}
    return vars(snapshot) | {"settings": settings}


def answer(status: int = 200, **parts: Any) -> Response:
    """JSON, in which a dataclass is an object of its fields."""
    text = json.dumps(parts, default=vars, separators=(",", ":"))
    return Response(text, status, media_type="application/json")
