"""Calling a team server."""

from __future__ import annotations

import re
import ssl
from hashlib import sha256
from typing import Any
from urllib.parse import urlencode

import httpx2

from waypost.base.addresses import is_loopback
from waypost.base.budget import one_line
from waypost.base.errors import Refused
from waypost.base.jsonlines import as_object
from waypost.base.redact import sanitize
from waypost.base.web import Service, seconds_to_wait

KEY_PREFIX = "wpk_"
_TIMEOUT = 60


class Denied(Refused):
    """The server answered, and said no."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class TeamServer:
    """One project on one server. A failed request is sent again, so each endpoint must be safe to repeat."""

    def __init__(self, url: str, project: str, token: str = "", *, fingerprint: str = "") -> None:
        """With a `fingerprint`, the server must show exactly that certificate, and needs no authority's."""
        self.url, self.project = checked_url(url), checked_project(project)
        if not re.fullmatch(r"[!-~]*", token):
            raise Refused("the key holds a space or a character that no key has. Copy it again.")
        address = httpx2.URL(self.url)
        options: dict[str, Any] = {}
        if fingerprint:
            options = {"verify": _pinned(address, fingerprint), "trust_env": False}
        elif address.scheme == "http":  # a proxy would see the key, and loading the authorities takes time
            options = {"verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), "trust_env": False}
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        base = f"{self.url}/v1/projects/{self.project}"
        self._service = Service(f"the team server at {self.url}", base, headers, _patience, timeout=_TIMEOUT, **options)

    def get(self, path: str, **query: object) -> dict[str, Any]:
        return self._answer(self._service.ask(f"{path}?{urlencode(query)}" if query else path))

    def post(self, path: str, body: dict[str, Any] | None = None, *, once: bool = False) -> dict[str, Any]:
        return self._answer(self._service.ask(path, body or {}, once=once))

    def hurry(self) -> None:
        self._service.hurry()

    def close(self) -> None:
        self._service.close()

    def _answer(self, reply: httpx2.Response) -> dict[str, Any]:
        if not reply.is_success and (error := as_object(reply.text).get("error")):
            if error == "Not Found":
                error = "it has no such endpoint. Check its address, and that its Waypost is as new as this one."
            raise Denied(f"the team server refused: {one_line(sanitize(str(error), 400), 400)}", reply.status_code)
        answer = self._service.json_in(reply)
        if not isinstance(answer, dict):
            raise Refused(f"{self.url} does not answer as a Waypost server does. Check the address.")
        return answer


def checked_url(url: str) -> str:
    """In one spelling, since keys are filed under it."""
    try:
        address = httpx2.URL(url.strip())
    except httpx2.InvalidURL:
        address = httpx2.URL()
    if address.scheme not in ("http", "https") or not address.host or address.userinfo or address.query:
        raise Refused("the team server's address must be like https://waypost.example.com, with no password or query.")
    if address.scheme == "http" and not is_loopback(address.host):
        raise Refused(f"plain HTTP would show the key to the network. Use https://{address.netloc.decode()}.")
    return str(address.copy_with(fragment=None)).rstrip("/")


def checked_project(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,63}", name := name.strip().lower()):
        raise Refused(f"{name[:80]!r} cannot name a project. Use up to 64 letters, digits, dots and hyphens.")
    return name


def fingerprint_of(certificate: str) -> str:
    """The SHA-256 of a certificate in PEM form, in hex."""
    return sha256(ssl.PEM_cert_to_DER_cert(certificate)).hexdigest()


def _pinned(address: httpx2.URL, fingerprint: str) -> ssl.SSLContext:
    """The certificate is fetched and compared first, so nothing is ever sent to another holder."""
    if address.scheme != "https":
        raise Refused("a certificate can be checked only over HTTPS. Use the https:// address.")
    try:
        certificate = ssl.get_server_certificate((address.host, address.port or 443), timeout=10)
    except OSError as error:
        raise Refused(f"{address} could not be reached ({type(error).__name__}).") from None
    if fingerprint_of(certificate) != fingerprint.lower():
        raise Refused(f"{address} shows another certificate than the expected one, so nothing was sent to it.")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    context.load_verify_locations(cadata=certificate)
    return context


def _patience(reply: httpx2.Response) -> float | None:
    return seconds_to_wait(reply) or 0 if reply.status_code in (429, 502, 503, 504) else None
