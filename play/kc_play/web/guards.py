"""Who may talk to the server, and what a browser may do with its answers."""

import ipaddress

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_CODES = {401: "no-key", 403: "forbidden", 404: "no-table", 503: "busy"}


def refusal(request: Request, error: HTTPException) -> Response:
    """The cause, as JSON for the page's script and as text for a person."""
    if request.scope["path"].startswith("/api/"):
        body = {"error": error.detail, "code": _CODES.get(error.status_code, "refused")}
        return JSONResponse(body, error.status_code, error.headers)
    return PlainTextResponse(error.detail, error.status_code, error.headers)


class Guard:
    """Refuses other sites' requests. With `is_lan`, the server may be called by any address."""

    def __init__(self, app: ASGIApp, is_lan: bool) -> None:
        self._app, self._is_lan = app, is_lan

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request, app = Request(scope), self._app
        try:
            self._check_site(request)
        except HTTPException as error:
            app = refusal(request, error)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await app(scope, receive, send_with_headers)

    def _check_site(self, request: Request) -> None:
        host = request.headers.get("host", "")
        if not self._is_own(host):
            raise HTTPException(403, "Use the address that kc serve printed.")
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            raise HTTPException(403, "Only the game's own page may send requests.")

    def _is_own(self, host: str) -> bool:
        """Another site can point its name at this machine, but cannot have its address."""
        name, _, port = host.lower().partition(":")
        if port and not port.isdecimal():
            return False
        try:
            return ipaddress.IPv4Address(name).is_loopback or self._is_lan
        except ValueError:
            return name == "localhost"
