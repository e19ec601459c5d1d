"""Who gets in. The token is kept in no cookie, since a browser sends those to every other port of this machine."""

from __future__ import annotations

import secrets

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from waypost.base.listening import LOOPBACK

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Admission:
    def __init__(self, port: int) -> None:
        self._token, self._invitation = secrets.token_urlsafe(32), ""
        self.origin = f"http://{LOOPBACK}:{port}"
        self.address = f"{self.origin}/?token={self._token}"
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")}

    def address_for_one_visit(self) -> str:
        """Other users can read a browser's command line, so what stands there works only once."""
        self._invitation = secrets.token_urlsafe(32)
        return f"{self.origin}/?invitation={self._invitation}"

    def token_for(self, invitation: str) -> str:
        if not self._invitation or not secrets.compare_digest(invitation.encode(), self._invitation.encode()):
            raise HTTPException(401, "That address has been used. Open the one that `waypost ui` printed.")
        self._invitation = ""
        return self._token

    def require_token(self, request: Request) -> None:
        """An event stream can have no headers, so its token is in the query."""
        given = request.headers.get("authorization", "").removeprefix("Bearer ") or request.query_params.get("token")
        if not secrets.compare_digest((given or "").encode(), self._token.encode()):
            raise HTTPException(401, "Open the address that `waypost ui` printed. It holds this session's token.")

    def around(self, app: ASGIApp) -> ASGIApp:
        """Another Host is a name that was pointed at loopback, and another Origin is someone else's page."""

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            async def send_with_headers(message: Message) -> None:
                if message["type"] == "http.response.start":
                    MutableHeaders(scope=message).update(_HEADERS)
                await send(message)

            headers = Request(scope).headers
            own = f"http://{headers.get('host')}"
            is_ours = headers.get("host") in self._hosts and headers.get("origin", own) == own
            refusal = PlainTextResponse(f"Only pages of {self.origin} may ask here.", 403)
            await (app if is_ours else refusal)(scope, receive, send_with_headers)

        return guarded
