"""The routes. `messages` has the body of each request.

The header X-Key says who is asking: the host, a guest with a seat, or one with only the invitation.
"""

import asyncio
import mimetypes
import threading
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from anyio import to_thread
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from kc_env import AgentError, KingsCornerError, OptionError
from kc_env.core.errors import brief
from kc_play import coach, given, seating
from kc_play.levels import CUSTOM, level_of
from kc_play.opening import checked_choices
from kc_play.rulebook import rulebook
from kc_play.settings import HUMAN
from kc_play.snapshot import guest_snapshot, host_snapshot
from kc_play.stored_table import NoTableError, StaleRevisionError
from kc_play.table import Table
from kc_play.web import guards, messages
from kc_play.web.addresses import Listener, network_hosts
from kc_play.web.limits import MAX_BODY_BYTES, MAX_REVIEWS, MAX_SEARCHES, JobQueue
from kc_play.web.messages import EVENTS_SENT, answer, read
from kc_play.web.rooms import Room, Rooms
from kc_play.words import sentence

PAGE = Path(__file__).with_name("page")
HOLD_SECONDS = 10.0
"""How long a request for the table's next change is held."""

_WRONG_LINK = "This link leads to no table. It may be incomplete, or the table has been deleted."
_Action = Callable[[Request, "Visit"], Awaitable[Response]]


@dataclass(frozen=True)
class Visit:
    """Who is asking, and at which table. `key` is a guest's, and None for the host."""

    room: Room
    key: str | None

    @property
    def table(self) -> Table:
        return self.room.table

    @property
    def seat(self) -> int | None:
        """The seat that the asker plays now."""
        if self.key is None:
            return self.table.host_seat
        return seating.seat_with(self.table.save, self.key)

    @property
    def seats(self) -> list[int]:
        """All the seats at the asker's device."""
        if self.key is None:
            return self.table.save.seats_of("here")
        return [] if (seat := self.seat) is None else [seat]

    def require_host(self) -> None:
        if self.key is not None:
            raise HTTPException(403, "Only the host can do that.")

    def require_seat(self) -> None:
        if self.key is not None and self.seat is None:
            raise HTTPException(403, "Only a player can do that, and you are watching.")


class Api:
    def __init__(self, rooms: Rooms, listener: Listener) -> None:
        self.rooms, self._library, self._listener = rooms, rooms.library, listener
        # A page may still hold the key of an earlier start with --lan.
        self._host_key = listener.key or self._library.storage.stored_host_key() or ""
        self.has_answered = threading.Event()
        """Set once any table has been shown."""
        self._hints, self._reviews = JobQueue(MAX_SEARCHES), JobQueue(MAX_REVIEWS)
        self._recent_moves: deque[tuple[str, str | None, messages.Move]] = deque(maxlen=1024)
        self._actions: dict[str, _Action] = {
            "move": self._move,
            "undo": self._undo,
            "next": self._next,
            "new": self._new,
            "settings": self._settings,
            "play-from": self._play_from,
            "uncover": self._uncover,
            "join": self._join,
            "seat": self._seat,
            "hint": self._hint,
            "review": self._review,
        }

    def app(self) -> ASGIApp:
        # Windows' registry may say text/plain, and a browser will not run a module of that type.
        mimetypes.add_type("text/javascript", ".js")
        routes = [
            Route("/api/tables/{id}", self.show, methods=["GET"]),
            Route("/api/tables/{id}/invitation", self.invitation, methods=["GET"]),
            Route("/api/tables/{id}/rules", self.rules, methods=["GET"]),
            Route("/api/tables/{id}/{action}", self.act, methods=["POST"]),
            Route("/api/tables/{id}", self.delete, methods=["DELETE"]),
            Route("/api/tables", self.listings, methods=["GET"]),
            Route("/api/tables", self.create, methods=["POST"]),
            Route("/api/deals", self.deal, methods=["POST"]),
            Route("/api/start", self.start, methods=["POST"]),
            Route("/api/menus", self.menus, methods=["GET"]),
            Mount("/", StaticFiles(directory=PAGE, html=True)),
        ]
        handlers = dict.fromkeys([HTTPException, KingsCornerError, ClientDisconnect], _refuse)
        app = Starlette(routes=routes, exception_handlers=handlers, max_body_size=MAX_BODY_BYTES)
        return guards.Guard(app, is_lan=self._listener.key is not None)

    def close(self) -> None:
        """Answer every request that is being held, so that the server can stop at once."""
        self.rooms.close_all()
        self._hints.abandon()
        self._reviews.abandon()

    # Who is asking

    def _guest_key(self, request: Request) -> str | None:
        """None for the host, who needs no key unless the server is open to the network."""
        given = request.headers.get("x-key", "")
        if self._listener.key and not given:
            raise HTTPException(401, "Open the link that kc serve printed, or an invitation.")
        return None if not given or seating.is_key(given, self._host_key) else given

    def _require_host(self, request: Request) -> None:
        if self._guest_key(request) is not None:
            raise HTTPException(401, "Only the link that kc serve printed leads here.")

    async def _visit(self, request: Request) -> Visit:
        key, id = self._guest_key(request), request.path_params["id"]
        if self.rooms.is_closing:
            raise HTTPException(503, "The server is stopping.")
        room = self.rooms.find(id)
        table = room.table if room else await to_thread.run_sync(self._library.read, id)
        save = table.save
        is_guest = key is not None and seating.seat_with(save, key) is not None
        if not (key is None or is_guest or seating.is_key(key, save.invitation)):
            raise NoTableError(id)
        return Visit(room or await self.rooms.enter(table), key)

    # Answers

    def _told(self, visit: Visit) -> dict[str, Any]:
        table = visit.table
        with table.mutex:
            table.refresh()
            if visit.key is None:
                snapshot = host_snapshot(table, EVENTS_SENT)
            else:
                snapshot = guest_snapshot(table, visit.seat, EVENTS_SENT)
        self.has_answered.set()
        notices = self._library.storage.take_notices() if visit.key is None else []
        return {"snapshot": messages.sendable(snapshot), "notices": notices}

    async def _answer(self, visit: Visit) -> Response:
        return await visit.room.look(lambda: answer(**self._told(visit)))

    async def _change(self, visit: Visit, change: Callable[[], object]) -> Response:
        """Make a change, and show the table that it returns, or else this one."""
        table = await visit.room.use(change)
        if isinstance(table, Table) and table is not visit.table:
            visit = Visit(await self.rooms.enter(table), visit.key)
        return await self._answer(visit)

    async def _host_at(self, find: Callable[[], Table]) -> Response:
        table = await to_thread.run_sync(find)
        return await self._answer(Visit(await self.rooms.enter(table), None))

    # The host's games

    async def start(self, request: Request) -> Response:
        self._require_host(request)
        await read(request, messages.Message)
        first, self.rooms.first = self.rooms.first, None
        if first and self._library.has(first):
            return await self._host_at(partial(self._library.open, first))
        choices = {"opponents": self.rooms.opponents} if self.rooms.opponents else {}
        return await self._host_at(lambda: self._library.start(checked_choices(choices)))

    async def menus(self, request: Request) -> Response:
        self._require_host(request)
        return answer(**messages.menus(self.rooms.opponents), is_lan=bool(self._listener.key))

    async def listings(self, request: Request) -> Response:
        self._require_host(request)
        limit = _number(request, "limit") or 50
        tables, total = await to_thread.run_sync(self._library.listings, limit)
        return answer(tables=tables, total=total, notices=self._library.storage.take_notices())

    async def create(self, request: Request) -> Response:
        self._require_host(request)
        asked, opponents = await read(request, messages.NewTable), self.rooms.opponents
        choices = asked.settings.as_settings(opponents) if asked.settings else {}
        seats = [seat.as_seat(opponents) for seat in asked.seats] if asked.seats else None
        if seats and choices.setdefault("game", "cross") != "cross":
            raise OptionError("only the cross game has seats to fill")
        hints = choices.pop("hints", asked.hints)
        new = partial(self._library.new, choices, seats, hints=hints, id=asked.table_id)
        return await self._host_at(new)

    async def deal(self, request: Request) -> Response:
        self._require_host(request)
        asked, library = await read(request, messages.GivenDeal), self._library
        own = tuple(name for name in self.rooms.opponents[:1] if name != HUMAN)
        choices: dict[str, Any] = {"opponents": own} if level_of(own) == CUSTOM and own else {}
        makers = {
            "guide": partial(given.guided, library, {}, asked.table_id),
            "day": partial(given.of_the_day, library, choices | {"game": asked.game}),
            "number": partial(given.numbered, library, asked.number, choices, asked.table_id),
        }
        return await self._host_at(makers[asked.source])

    async def delete(self, request: Request) -> Response:
        self._require_host(request)
        with suppress(NoTableError):
            await to_thread.run_sync(self._library.delete, request.path_params["id"])
        self.rooms.close(request.path_params["id"])
        return answer()

    async def invitation(self, request: Request) -> Response:
        import segno  # here, to spare every start its import

        visit = await self._visit(request)
        visit.require_host()
        if not (key := visit.table.save.invitation):
            raise OptionError("this table has no seat for a guest")
        fragment, is_lan = f"#table={visit.table.id}&key={key}", bool(self._listener.key)
        hosts = network_hosts() if is_lan else []
        links, qr, note = [self._listener.address(host) + fragment for host in hosts], None, ""
        if links:
            qr = ["".join(map(str, row)) for row in segno.make_qr(links[0]).matrix]
        elif is_lan:
            note = "This machine is on no network that a phone could join."
        else:
            note = "Only this machine can reach the server. For other devices, run kc serve --lan."
        return answer(fragment=fragment, links=links, qr=qr, note=note)

    # One table

    async def show(self, request: Request) -> Response:
        """The snapshot. With `after`, the request is held until there is another version."""
        visit, version = await self._visit(request), _number(request, "after")
        if version is None and visit.key is None:  # the host's page has opened the table anew
            await visit.room.use(visit.table.cover)
        with visit.room.attending(visit.seats):
            if (
                visit.key
                and (seat := visit.seat) is not None
                and visit.table.save.seats[seat].agent
            ):
                await visit.room.use(partial(seating.welcome_back, visit.table, seat))
            if visit.table.version == version:
                waits = [visit.room.change_from(version), _disconnection(request)]
                changed, gone = tasks = list(map(asyncio.create_task, waits))
                await asyncio.wait(tasks, timeout=HOLD_SECONDS, return_when="FIRST_COMPLETED")
                has_news = changed.done() and not gone.done()
                for task in tasks:
                    task.cancel()
                if not has_news:
                    return answer()
                visit = await self._visit(request)  # the table, or the guest's seat, may be gone
            return await self._answer(visit)

    async def rules(self, request: Request) -> Response:
        return answer(rulebook=rulebook((await self._visit(request)).table.settings))

    async def act(self, request: Request) -> Response:
        visit, name = await self._visit(request), request.path_params["action"]
        if name not in self._actions:
            raise OptionError(f"there is no action {brief(name)}")
        try:
            return await self._actions[name](request, visit)
        except StaleRevisionError as error:
            told = await visit.room.use(partial(self._told, visit))
            return answer(409, error=sentence(str(error)), code="stale", is_stale=True, **told)
        except AgentError:  # whose words may name the host's files
            if visit.key is None:
                raise
            raise OptionError("one of the computers cannot play, so ask the host") from None

    async def _move(self, request: Request, visit: Visit) -> Response:
        visit.require_seat()
        asked, table = await read(request, messages.Move), visit.table

        def move() -> None:
            with table.mutex:
                made = table.id, visit.key, asked
                if asked.revision == table.revision or made not in self._recent_moves.copy():
                    table.move(visit.seat, asked.move, asked.revision)
                    self._recent_moves.append(made)

        return await self._change(visit, move)

    async def _undo(self, request: Request, visit: Visit) -> Response:
        visit.require_seat()
        revision = (await read(request, messages.AtRevision)).revision
        undo = partial(self._library.undo, visit.table, visit.seat, revision)
        return await self._change(visit, undo)

    async def _next(self, request: Request, visit: Visit) -> Response:
        visit.require_seat()
        revision = (await read(request, messages.AtRevision)).revision
        return await self._change(visit, partial(visit.table.next_game, revision))

    async def _new(self, request: Request, visit: Visit) -> Response:
        visit.require_seat()
        if visit.table.save.winners is None:
            visit.require_host()
        id = (await read(request, messages.Repeatable)).table_id
        # A guest's rematch is safe to repeat without an id, which could name any of the host's.
        again = partial(self._library.again, visit.table, None if visit.key else id)
        return await self._change(visit, again)

    async def _settings(self, request: Request, visit: Visit) -> Response:
        visit.require_host()
        asked = await read(request, messages.Change)
        choices = asked.as_settings(self.rooms.opponents)
        change = partial(self._library.change, visit.table, choices, asked.table_id)
        return await self._change(visit, change)

    async def _play_from(self, request: Request, visit: Visit) -> Response:
        visit.require_host()
        asked = await read(request, messages.PlayFrom)
        play = partial(self._library.play_from, visit.table, asked.step, asked.game, asked.table_id)
        return await self._change(visit, play)

    async def _uncover(self, request: Request, visit: Visit) -> Response:
        visit.require_host()
        revision = (await read(request, messages.AtRevision)).revision
        return await self._change(visit, partial(visit.table.uncover, revision))

    async def _join(self, request: Request, visit: Visit) -> Response:
        asked = await read(request, messages.Join)
        if visit.key not in (None, asked.secret) and visit.seat is not None:
            raise OptionError("you already have a seat")
        join = partial(seating.join, visit.table, asked.name, asked.secret, asked.seat)
        with visit.room.attending([await visit.room.use(join)]):
            return await self._answer(Visit(visit.room, asked.secret))

    async def _seat(self, request: Request, visit: Visit) -> Response:
        visit.require_host()
        asked = await read(request, messages.SeatChange)
        agent = asked.level and messages.agents_of(asked.level, self.rooms.opponents)[0]
        change = partial(seating.change_seat, visit.table, asked.seat, asked.kind, agent)
        return await self._change(visit, change)

    async def _hint(self, request: Request, visit: Visit) -> Response:
        visit.require_seat()
        asked = await read(request, messages.HintRequest)
        ask = partial(coach.hint_job, visit.table, visit.seat, asked.revision, asked.expert)
        return answer(hint=await self._hints.run(await visit.room.use(ask)))

    async def _review(self, request: Request, visit: Visit) -> Response:
        visit.require_seat()
        asked = await read(request, messages.ReviewRequest)
        seats = [0] if visit.table.save.is_watched else visit.seats
        if not seats or asked.seat not in (None, *seats):
            raise HTTPException(403, "Each person can review only their own game.")
        seat = seats[0] if asked.seat is None else asked.seat
        job = await visit.room.use(partial(coach.review_job, visit.table, seat, asked.game))
        return answer(review=await self._reviews.run(job))


def _number(request: Request, name: str) -> int | None:
    if (text := request.query_params.get(name)) is None:
        return None
    if not (text.isdecimal() and len(text) <= 18):
        raise OptionError(f"{name} must be a whole number, not {brief(text)}")
    return int(text)


async def _disconnection(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, NoTableError):  # the same words, whether or not there is such a table
        error = HTTPException(404, _WRONG_LINK)
    elif not isinstance(error, HTTPException):
        error = HTTPException(400, sentence(str(error)))
    return guards.refusal(request, error)
