"""The routes. Every request that acts on a table names the revision that the page has drawn."""

import asyncio
import mimetypes
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

from anyio import to_thread
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from kc_env import KingsCornerError, OptionError
from kc_env.core.errors import brief
from kc_play.levels import CUSTOM
from kc_play.session import Session, StaleRevisionError
from kc_play.web import guards, messages
from kc_play.web.limits import MAX_BODY_BYTES, MAX_REVIEWS, MAX_SEARCHES, JobQueue
from kc_play.web.lobby import FAREWELL_SECONDS, LastSeen, Lobby, OpenTable
from kc_play.web.messages import answer, optional, required, snapshot_of
from kc_play.words import sentence

PAGE = Path(__file__).with_name("page")

_NAME = re.compile(r"[A-Za-z0-9-]{1,64}")
_SEARCHING_LEVELS = ("expert", CUSTOM)
_SWEEP_SECONDS = 1

_Body = dict[str, Any]


def make_app(lobby: Lobby, token: str | None = None) -> ASGIApp:
    # Windows' registry may say text/plain, and a browser will not run a module of that type.
    mimetypes.add_type("text/javascript", ".js")
    api = Api(lobby)
    routes = [
        Route("/api/tables/{table}", api.open, methods=["PUT"]),
        Route("/api/tables/{table}", api.poll, methods=["GET"]),
        Route("/api/tables/{table}/leave", api.leave, methods=["POST"]),
        Route("/api/tables/{table}/{action}", api.act, methods=["POST"]),
        Mount("/", StaticFiles(directory=PAGE, html=True)),
    ]
    app = Starlette(
        routes=routes,
        exception_handlers={HTTPException: _refuse, KingsCornerError: _refuse},
        lifespan=lambda _: _sweeping(lobby),
        max_body_size=MAX_BODY_BYTES,
    )
    return guards.Guard(app, token)


class Api:
    def __init__(self, lobby: Lobby) -> None:
        self._lobby = lobby
        self._searches, self._reviews = JobQueue(MAX_SEARCHES), JobQueue(MAX_REVIEWS)
        self._actions: dict[str, Callable[[OpenTable, _Body], Awaitable[Response]]] = {
            "move": partial(_change, _move),
            "undo": partial(_change, _undo),
            "new": partial(_change, _new_game),
            "play-from": partial(_change, _play_from),
            "settings": partial(_change, self._settings),
            "advance": self._advance,
            "hint": self._hint,
            "review": self._review,
        }

    async def open(self, request: Request) -> Response:
        body = await messages.read(request)
        name, deal = _name(request.path_params["table"]), optional(body, "deal", str)
        game, key = optional(body, "game", str), optional(body, "opponents_key", int)
        table = await self._lobby.open(name, LastSeen(game, deal and _name(deal), key))
        return answer(
            snapshot=await table.use(snapshot_of),
            choices=messages.choices(self._lobby.opponents),
            opponents_key=self._lobby.opponents_key,
        )

    async def poll(self, request: Request) -> Response:
        table = self._lobby.find(request.path_params["table"])
        if request.query_params.get("revision") == str(table.session.revision):
            return answer()
        return answer(snapshot=await table.use(snapshot_of))

    async def leave(self, request: Request) -> Response:
        self._lobby.find(request.path_params["table"], FAREWELL_SECONDS)
        return answer()

    async def act(self, request: Request) -> Response:
        body = await messages.read(request)
        action = self._actions.get(request.path_params["action"])
        if action is None:
            raise OptionError(f"there is no action {brief(request.path_params['action'])}")
        table = self._lobby.find(request.path_params["table"])
        try:
            return await action(table, body)
        except StaleRevisionError as error:
            snapshot = await table.use(snapshot_of)
            return answer(409, error=sentence(str(error)), is_stale=True, snapshot=snapshot)

    def _settings(self, session: Session, body: _Body) -> None:
        session.change(**messages.changes(body, self._lobby.opponents))
        session.revision += 1  # so that other tabs hear of it, even if the game is the same
        session.save()

    async def _advance(self, table: OpenTable, body: _Body) -> Response:
        """One move of a computer. The page asks for each, so it sets the pace."""
        job = await table.use(lambda session: _current(session, body).computer_job())
        is_search = table.session.settings.level in _SEARCHING_LEVELS
        reply = await (self._searches.run(job) if is_search else to_thread.run_sync(job))
        return await _change(lambda session, _: session.apply(reply), table, body)

    async def _hint(self, table: OpenTable, body: _Body) -> Response:
        expert = bool(optional(body, "expert", bool))
        job = await table.use(lambda session: _current(session, body).hint_job(expert))
        return answer(hint=await self._searches.run(job))

    async def _review(self, table: OpenTable, body: _Body) -> Response:
        job = await table.use(lambda session: _current(session, body).review_job())
        return answer(review=await self._reviews.run(job))


async def _change(
    change: Callable[[Session, _Body], object], table: OpenTable, body: _Body
) -> Response:
    def work(session: Session) -> Response:
        change(_current(session, body), body)
        return answer(snapshot=snapshot_of(session))

    return await table.use(work)


def _current(session: Session, body: _Body) -> Session:
    """The session, provided that the request was made from its latest snapshot."""
    if required(body, "revision", int) != session.revision:
        raise StaleRevisionError("the game has moved on since then")
    return session


def _move(session: Session, body: _Body) -> None:
    session.submit(required(body, "move", str), session.revision)


def _undo(session: Session, _: _Body) -> None:
    session.undo(session.revision)


def _new_game(session: Session, _: _Body) -> None:
    session.new_game(session.revision)
    session.save()


def _play_from(session: Session, body: _Body) -> None:
    session.play_from(required(body, "step", int), session.revision)


def _name(text: str) -> str:
    if not _NAME.fullmatch(text):
        raise OptionError(f"{brief(text)} is not a name of letters, digits and dashes")
    return text


async def _refuse(request: Request, error: Exception) -> Response:
    if not isinstance(error, HTTPException):
        error = HTTPException(400, sentence(str(error)))
    return guards.refusal(request, error)


@asynccontextmanager
async def _sweeping(lobby: Lobby) -> AsyncIterator[None]:
    async def sweep() -> None:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            await lobby.sweep()

    task = asyncio.create_task(sweep())
    try:
        yield
    finally:
        task.cancel()
        await lobby.close()
