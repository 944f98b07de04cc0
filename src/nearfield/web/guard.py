"""The one door to the workbench: every page, file and socket passes here."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Vega compiles its expressions, which needs eval. No script that stands in a page is ever run.
_POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "font-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {"content-security-policy": _POLICY, "x-content-type-options": "nosniff", "referrer-policy": "same-origin"}
COOKIE = "nearfield"
_NO_TOKEN = "Open the address that `nearfield open` printed, with its token."


class Guard:
    """Admits a request that has the token, in its address or in the cookie that such an address sets.

    A browser sends a cookie to every port of a host, but only under the cookie's path. So the pages are served under
    a random path, `home`, which no other server on this computer can ask the browser to visit.
    """

    def __init__(self, app: ASGIApp, port: int) -> None:
        self.app, self.token, self.home = app, secrets.token_urlsafe(32), f"/{secrets.token_hex(8)}"
        ending = "" if port == 80 else f":{port}"
        self.hosts = {f"127.0.0.1{ending}", f"localhost{ending}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        if refusal := self._refusal(request):
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close"})
            return await refusal(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if "token" in request.query_params:
                    headers.append("set-cookie", f"{COOKIE}={self.token}; HttpOnly; SameSite=Strict; Path={self.home}")
            await send(message)

        await self.app({**scope, "path": scope["path"].removeprefix(self.home)}, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection) -> PlainTextResponse | None:
        host = request.headers.get("host", "").lower()
        if host not in self.hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("The workbench answers only its own pages, on this computer.", 403)
        offered = request.query_params.get("token", request.cookies.get(COOKIE, ""))
        if not secrets.compare_digest(offered.encode(), self.token.encode()):
            return PlainTextResponse(_NO_TOKEN, 403)
        # A page on another port of this computer counts as the same site, and its requests carry the cookie.
        if "token" not in request.query_params and request.headers.get("sec-fetch-site") == "same-site":
            return PlainTextResponse(_NO_TOKEN, 403)
        return None
