"""Asking a service for JSON, and waiting out what its own rules say is worth waiting for."""

from __future__ import annotations

import time
from collections.abc import Callable
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2

from waypost import __version__
from waypost.base.budget import one_line
from waypost.base.errors import Refused
from waypost.base.redact import sanitize

LONGEST_PAUSE = 60
_RETRIES, _FIRST_PAUSE = 2, 0.5
_MOST_REDIRECTS = 3

Patience = Callable[[httpx2.Response], float | None]
"""For a failed reply, the seconds that the service wants before another try: 0 for "soon", and None for never."""


class Service:
    """Its headers hold a key, so no request goes to another origin, whatever a redirect or a link says."""

    def __init__(
        self, name: str, base: str, headers: dict[str, str], patience: Patience, *, timeout: float, **options: Any
    ) -> None:
        self.name, self._patience = name, patience
        try:
            self._client = httpx2.Client(
                base_url=base, headers=headers | {"User-Agent": f"waypost/{__version__}"}, timeout=timeout, **options
            )
        except (httpx2.InvalidURL, ValueError):
            raise Refused(f"the address or the key for {name} cannot be used. Check them.") from None

    def ask(self, path: str, body: object = None) -> httpx2.Response:
        """A POST if there is a body. The reply may be a failure that is not worth another try."""
        for attempt in range(_RETRIES + 1):
            try:
                reply = self._send(path, body)
            except httpx2.HTTPError as error:
                if "CERTIFICATE_VERIFY_FAILED" in str(error):
                    advice = "If your own authority signed it, name that one's file in SSL_CERT_FILE."
                    raise Refused(f"{self.name} shows a certificate that is not trusted for it. {advice}") from None
                if attempt == _RETRIES:
                    raise Refused(f"{self.name} could not be reached ({type(error).__name__}).") from None
                pause: float | None = 0
            else:
                pause = None if reply.is_success else self._patience(reply)
                if pause is None or (attempt == _RETRIES and pause <= LONGEST_PAUSE):
                    return reply
                if pause > LONGEST_PAUSE:
                    raise Refused(f"{self.name} limits the rate, and wants no request for {pause / 60:.0f} min.")
            time.sleep(pause or _FIRST_PAUSE * 2**attempt)
        raise AssertionError

    def json_in(self, reply: httpx2.Response) -> Any:
        if not reply.is_success:
            raise Refused(f"{self.name} answered {reply.status_code}: {one_line(self._without_keys(reply.text), 200)}")
        try:
            return reply.json()
        except (ValueError, RecursionError):
            raise Refused(f"{self.name} did not answer in JSON. Check its address.") from None

    def _send(self, path: str, body: object) -> httpx2.Response:
        request = self._client.build_request("GET" if body is None else "POST", path, json=body)
        for _ in range(_MOST_REDIRECTS + 1):
            if _origin(request.url) != _origin(self._client.base_url):
                raise Refused(f"{self.name} pointed to another host, where its key does not go.")
            reply = self._client.send(request)
            if not reply.next_request:
                break
            request = reply.next_request
        return reply

    def _without_keys(self, text: str) -> str:
        for name in ("authorization", "x-api-key"):
            text = text.replace(self._client.headers.get(name, "").removeprefix("Bearer ") or "\0", "")
        return sanitize(text, 1_000)


def seconds_to_wait(reply: httpx2.Response) -> float | None:
    """From `Retry-After`, which has seconds or a date."""
    stated = reply.headers.get("retry-after", "")
    try:
        return max(
            float(stated) if stated[:1].isdigit() else parsedate_to_datetime(stated).timestamp() - time.time(), 0
        )
    except ValueError:
        return None


def _origin(url: httpx2.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port
