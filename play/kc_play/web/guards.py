"""Who may talk to the server, and what a browser may do with its answers."""

import ipaddress
import secrets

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


def refusal(request: Request, error: HTTPException) -> Response:
    """The cause, as JSON for the page's script and as text for a person."""
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    return PlainTextResponse(error.detail, error.status_code, error.headers)


class Guard:
    """Refuses other sites' requests and, if there is a `token`, every request without it.

    The token comes once in a link, and from then on in a cookie.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request, app, headers = Request(scope), self._app, dict(_HEADERS)
        try:
            self._check_site(request)
            headers |= self._check_token(request)
        except HTTPException as error:
            app = refusal(request, error)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(headers)
            await send(message)

        await app(scope, receive, send_with_headers)

    def _check_site(self, request: Request) -> None:
        host = request.headers.get("host", "")
        if not self._is_own(host):
            raise HTTPException(403, "Use the address that kc serve printed.")
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            raise HTTPException(403, "Only the game's own page may send requests.")

    def _is_own(self, host: str) -> bool:
        """Another site can point its name at this machine, but it cannot go by a number."""
        name, _, port = host.lower().partition(":")
        if port and not port.isdecimal():
            return False
        try:
            return ipaddress.IPv4Address(name).is_loopback or self._token is not None
        except ValueError:
            return name == "localhost"

    def _check_token(self, request: Request) -> dict[str, str]:
        """The header that hands a link's token to the browser, if this request is that link."""
        if self._token is None:
            return {}
        # A browser shares its cookies among a host's ports.
        cookie = f"kc-token-{request.scope['server'][1]}"
        linked = request.query_params.get("token")
        given = linked or request.cookies.get(cookie, "")
        if not secrets.compare_digest(given.encode(), self._token.encode()):
            raise HTTPException(
                401, "Open the link that kc serve printed. It is a new one after every start."
            )
        if not linked:
            return {}
        return {"Set-Cookie": f"{cookie}={self._token}; Path=/; HttpOnly; SameSite=Lax"}
