"""Asking a service for JSON, and waiting out what its own rules say is worth waiting for."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2

from waypost import __version__
from waypost.base.budget import one_line
from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE
from waypost.base.redact import sanitize

LONGEST_PAUSE = 60
_RETRIES, _FIRST_PAUSE = 2, 0.5
_MOST_REDIRECTS, _A_MOMENT = 3, 3
_LARGEST_REPLY = 64 * MEGABYTE
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout)

Patience = Callable[[httpx2.Response], float | None]
"""For a failed reply, the seconds that the service wants before another try: 0 for "soon", and None for never."""


class Service:
    """Its headers hold a key, so no request goes to another origin, whatever a redirect or a link says."""

    def __init__(
        self,
        name: str,
        base: str,
        headers: dict[str, str],
        patience: Patience,
        *,
        timeout: float,
        longest_pause: float = LONGEST_PAUSE,
        largest_reply: int = _LARGEST_REPLY,
        secrets: Sequence[str] = (),
        **options: Any,
    ) -> None:
        """`secrets` are kept out of errors, as the keys in the usual headers are."""
        self.name, self._patience = name, patience
        self._retries, self._longest_pause, self._largest_reply = _RETRIES, longest_pause, largest_reply
        try:
            self._client = httpx2.Client(
                base_url=base, headers=headers | {"User-Agent": f"waypost/{__version__}"}, timeout=timeout, **options
            )
        except (httpx2.InvalidURL, ValueError):
            raise Refused(f"the address or the key for {name} cannot be used. Check them.") from None
        keys = (self._client.headers.get(each, "").removeprefix("Bearer ") for each in ("authorization", "x-api-key"))
        self._secrets = [each for each in (*keys, *secrets) if each]

    def ask(self, path: str, body: object = None, *, method: str = "", once: bool = False) -> httpx2.Response:
        """By default a POST if there is a body. The reply may be a failure that is not worth another try.

        With `once`, a request that the service may have carried out is not sent again.
        """
        for attempt in range(self._retries + 1):
            is_last = attempt == self._retries
            try:
                reply = self._send(method or ("GET" if body is None else "POST"), path, body)
            except httpx2.HTTPError as error:
                if "CERTIFICATE_VERIFY_FAILED" in str(error):
                    advice = "If your own authority signed it, name that one's file in SSL_CERT_FILE."
                    raise Refused(f"{self.name} shows a certificate that is not trusted for it. {advice}") from None
                if once and not isinstance(error, _NEVER_SENT):
                    raise self._in_doubt(f"did not answer ({type(error).__name__})") from None
                if is_last:
                    raise Refused(f"{self.name} could not be reached ({type(error).__name__}).") from None
                pause: float | None = 0
            else:
                if once and reply.is_server_error:
                    raise self._in_doubt(f"answered {reply.status_code}")
                pause = None if reply.is_success else self._patience(reply)
                if pause is None or (is_last and pause <= self._longest_pause):
                    return reply
                if pause > self._longest_pause:
                    wait = f"{pause / 60:.0f} min" if pause >= 60 else f"{pause:.0f} s"
                    raise Refused(f"{self.name} limits the rate, and wants no request for {wait}.")
            time.sleep(pause or _FIRST_PAUSE * 2**attempt)
        raise AssertionError

    def json_in(self, reply: httpx2.Response) -> Any:
        if not reply.is_success:
            raise Refused(f"{self.name} answered {reply.status_code}: {self.quoted(reply.text)}")
        try:
            return reply.json()
        except (ValueError, RecursionError):
            raise Refused(f"{self.name} did not answer in JSON. Check its address.") from None

    def quoted(self, text: str) -> str:
        """The service's own words, fit for an error."""
        return one_line(sanitize(self.without_keys(text), 1_000), 200)

    def without_keys(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "")
        return text

    def hurry(self) -> None:
        """From now on an answer comes in a moment or not at all, for what is only nice to have."""
        self._retries, self._longest_pause = 0, 0
        self._client.timeout = httpx2.Timeout(_A_MOMENT)

    def close(self) -> None:
        self._client.close()

    def _send(self, method: str, path: str, body: object) -> httpx2.Response:
        request = self._client.build_request(method, path, json=body)
        for _ in range(_MOST_REDIRECTS + 1):
            if _origin(request.url) != _origin(self._client.base_url):
                raise Refused(f"{self.name} pointed to another host, where its key does not go.")
            if request.method != method:  # a redirect has made a GET of it, whose success would mean nothing
                raise Refused(f"{self.name} has moved what was asked for. Check its address.")
            with closing(self._client.send(request, stream=True)) as streamed:
                reply = self._read(streamed)
            if not streamed.next_request:
                break
            request = streamed.next_request
        return reply

    def _read(self, streamed: httpx2.Response) -> httpx2.Response:
        content = bytearray()
        for piece in streamed.iter_bytes():
            content += piece
            if len(content) > self._largest_reply:
                raise Refused(f"{self.name} answered with over {self._largest_reply // MEGABYTE} MB.")
        streamed.headers.pop("content-encoding", None)
        return httpx2.Response(
            streamed.status_code, headers=streamed.headers, content=bytes(content), request=streamed.request
        )

    def _in_doubt(self, cause: str) -> Refused:
        return Refused(f"{self.name} {cause}, but may have made the change. Look there before you try again.")


def seconds_to_wait(reply: httpx2.Response) -> float | None:
    """From `Retry-After`, which has seconds or a date."""
    stated = reply.headers.get("retry-after", "")
    try:
        return max(
            float(stated) if stated[:1].isdigit() else parsedate_to_datetime(stated).timestamp() - time.time(), 0
        )
    except ValueError:
        return None


def seconds_until(epoch_seconds: str) -> float:
    return max(int(epoch_seconds[:12]) - time.time() + 1, 0) if epoch_seconds.isdecimal() else LONGEST_PAUSE


def patience_until(reset_header: str) -> Patience:
    """The common rule: a 429 has `Retry-After`, or else a header with the time at which its limit ends."""

    def patience(reply: httpx2.Response) -> float | None:
        if reply.status_code != 429:
            return 0 if reply.is_server_error else None
        seconds = seconds_to_wait(reply)
        return seconds_until(reply.headers.get(reset_header, "")) if seconds is None else seconds

    return patience


def _origin(url: httpx2.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port
