"""Asking a tracker as its row describes. Subclasses add what the row cannot say."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Iterable
from importlib import import_module
from typing import Any
from urllib.parse import quote

import httpx2

from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE
from waypost.base.jsonlines import as_object
from waypost.base.web import Service, patience_until
from waypost.tickets.ids import Ids
from waypost.tickets.site import Site
from waypost.tickets.ticket import Missing, Ticket, cleaned

Json = dict[str, Any]
Fields = dict[str, str]

_TIMEOUT, _LONGEST_PAUSE = 15, 10
_LARGEST_REPLY = 8 * MEGABYTE
_SHORTEST_SECRET = 8
_KINDS = (
    r"(?i)\b(?:bug|defect|regression|incident|feature|enhancement|improvement|story|epic|task|chore|documentation)\b"
)


class BadToken(Refused):
    pass


def api_for(site: Site, secret: str) -> Api:
    module, name = site.tracker.code.split(".")
    api: Api = getattr(import_module(f"{__package__}.{module}"), name)(site, secret)
    return api


class Api:
    def __init__(self, site: Site, secret: str) -> None:
        self._site, self._row, self._ids, self._has_a_token = site, site.tracker, Ids(site), bool(secret)
        if not re.fullmatch(r"[!-~]{0,4000}", secret):
            raise Refused("the token has a space or another character that no token has. Copy it again.")
        need = self._row.need("user")
        user, _, token = secret.partition(":") if need else ("", "", secret)
        if need and not token:
            raise Refused(
                f"{self._row.title} also needs the {need.label}. Give --user, or write the token as USER:TOKEN."
            )
        self._service = Service(
            self._row.title if self._row.probe or self._row.url else site.url,
            self._base(),
            {"Accept": "application/json"} | self._headers(user, token),
            self._patience,
            timeout=_TIMEOUT,
            longest_pause=_LONGEST_PAUSE,
            largest_reply=_LARGEST_REPLY,
            secrets=[token] * (len(token) >= _SHORTEST_SECRET),
        )

    def check(self) -> None:
        if self._row.probe:
            about = self._site.project if "{project}" in self._row.probe else f"API at {self._site.url}"
            self._ask(self._path(self._row.probe), about=about)

    def read(self, key: str) -> Ticket:
        return self._ticket(key, self._fetch(key))

    def create(self, title: str, description: str, type_: str) -> Ticket:
        raise self._read_only()

    def comment(self, key: str, text: str) -> Ticket:
        raise self._read_only()

    def transition(self, key: str, status: str) -> tuple[Ticket, bool]:
        raise self._read_only()

    def hurry(self) -> None:
        self._service.hurry()

    def close(self) -> None:
        self._service.close()

    def _base(self) -> str:
        return self._row.api.format(url=self._site.url)

    def _headers(self, user: str, token: str) -> dict[str, str]:
        values = {"user": user, "token": token, "basic": b64encode(f"{user}:{token}".encode()).decode()}
        return {name: form.format(**values) for name, form in self._row.headers.items() if token}

    def _patience(self, reply: httpx2.Response) -> float | None:
        return patience_until("x-ratelimit-reset")(reply)

    def _fetch(self, key: str) -> Json:
        return self._ask(self._path(self._row.read, key), about=key)

    def _more(self, key: str, found: Json) -> Fields:
        """The fields that the row has no place for."""
        return {}

    def _is_missing(self, reply: httpx2.Response) -> bool:
        return reply.status_code in (404, 410)

    def _is_denied(self, reply: httpx2.Response) -> bool:
        return reply.status_code == 401 and not self._is_missing(reply)

    def _ticket(self, key: str, found: Json) -> Ticket:
        fields = {name: text_in(found, place) for name, place in self._row.fields.items()} | self._more(key, found)
        if not fields["title"]:
            raise Refused(f"{self._service.name} answered without a ticket's title. Check its address.")
        return cleaned(key, {name: self._service.without_keys(text) for name, text in fields.items()})

    def _path(self, form: str, key: str = "") -> str:
        core = key and key.removeprefix(self._ids.shape_of(key).label)
        return form.format(id=quote(core, safe=""), project=quote(self._site.project, safe=""))

    def _ask(self, path: str, body: object = None, *, about: str, method: str = "", once: bool = False) -> Json:
        reply, name = self._service.ask(path, body, method=method, once=once), self._service.name
        if self._is_denied(reply):
            cause = "refused the token" if self._has_a_token else "wants a token"
            raise BadToken(f"{name} {cause}. A person can give another with `{self._site.command}`.")
        if self._is_missing(reply):
            raise Missing(
                f"{name} has no {about}, or does not show it {'to this' if self._has_a_token else 'without a'} token."
            )
        if reply.status_code == 429:
            raise Refused(f"{name} limits the rate. Try again in a minute.")
        return {} if reply.status_code == 204 else as_object(self._service.json_in(reply))

    def _name_of(self, number: object, path: str, place: str) -> str:
        """Looked up in a list that takes a second request, whose failure does not cost the ticket."""
        try:
            listed = items_in(self._ask(path, about=place), place)
        except Refused:
            return ""
        return next((text_in(each, "name") for each in listed if value_in(each, "id") == number), "")

    def _change(self, method: str, path: str, body: Json, *, about: str) -> Json:
        return self._ask(path, body, about=about, method=method, once=True)

    def _read_only(self) -> Refused:
        return Refused(f"Waypost only reads from {self._site.name}. Make the change there.")


def value_in(found: object, place: str) -> Any:
    """Dots part the keys, unless the rest is one key, as Azure's `System.Title` is."""
    while place and isinstance(found, dict):
        key, _, place = (place, "", "") if place in found else place.partition(".")
        found = found.get(key)
    return None if place else found


def text_in(found: object, place: str) -> str:
    return value if isinstance(value := value_in(found, place), str) else ""


def items_in(found: object, place: str) -> list[Any]:
    return value if isinstance(value := value_in(found, place), list) else []


def kind_among(labels: Iterable[object]) -> str:
    """Where tickets have no type, teams give it as a label."""
    names = (each if isinstance(each, str) else text_in(each, "name") for each in labels)
    return next((name for name in names if re.search(_KINDS, name)), "")
