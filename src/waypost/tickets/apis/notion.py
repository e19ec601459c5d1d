"""Notion, where a ticket is a page and each team names its properties."""

from __future__ import annotations

from waypost.base.jsonlines import as_object
from waypost.tickets.apis.api import Api, Fields, Json, items_in, kind_among, text_in, value_in
from waypost.tickets.shapes import KEYED
from waypost.tickets.ticket import Missing

_TYPES, _STATUSES = ("type", "task type", "issue type", "kind"), ("status", "state", "stage")


class Notion(Api):
    def _fetch(self, key: str) -> Json:
        if self._ids.shape_of(key) is not KEYED:
            return super()._fetch(key)
        if not self._site.project:
            raise Missing(f"an id such as {key} needs the data source: `{self._site.command} --project ID`.")
        (prefix, number), source = key.rsplit("-", 1), self._path("data_sources/{project}")
        for name, column in _properties(self._ask(source, about="such data source"), "unique_id").items():
            if text_in(column, "unique_id.prefix").upper() == prefix:
                query = {"filter": {"property": name, "unique_id": {"equals": int(number)}}, "page_size": 1}
                for page in items_in(self._ask(f"{source}/query", query, about=key), "results"):
                    return as_object(page)
        raise Missing(f"Notion has no {key}, or does not show it to this token.")

    def _more(self, key: str, found: Json) -> Fields:
        parts = [part for each in _properties(found, "title").values() for part in items_in(each, "title")]
        choices = {name.lower(): text_in(each, "select.name") for name, each in _properties(found, "select").items()}
        tags = [tag for each in _properties(found, "multi_select").values() for tag in items_in(each, "multi_select")]
        statuses = [text_in(each, "status.name") for each in _properties(found, "status").values()]
        page = self._ids.typed(text_in(found, "id").replace("-", "") or key)
        return {
            "title": "".join(text_in(each, "plain_text") for each in parts) or "Untitled",
            "type": next(filter(None, map(choices.get, _TYPES)), "") or kind_among(tags) or "page",
            "status": next(filter(None, [*statuses, *map(choices.get, _STATUSES)]), ""),
            "description": self._content(page),
        }

    def _content(self, page: str) -> str:
        found = self._ask(f"pages/{page}/markdown", about=page)
        return text_in(found, "markdown") + "\n[Notion left the rest out]" * bool(found.get("truncated"))


def _properties(found: Json, type_: str) -> Json:
    return {name: each for name, each in as_object(found.get("properties")).items() if value_in(each, "type") == type_}
