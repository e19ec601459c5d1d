"""The trackers that differ from their rows by a field or two."""

from __future__ import annotations

import httpx2

from waypost.base.jsonlines import as_object
from waypost.tickets.apis.api import Api, Fields, Json, items_in, kind_among, text_in, value_in
from waypost.tickets.shapes import KEYED
from waypost.tickets.ticket import Missing


class ClickUp(Api):
    def _fetch(self, key: str) -> Json:
        if self._ids.shape_of(key) is not KEYED:
            return super()._fetch(key)
        if not self._site.project:
            raise Missing(f"a custom id such as {key} needs the workspace: `{self._site.command} --project ID`.")
        custom = f"&custom_task_ids=true&team_id={self._site.project}"
        return self._ask(self._path(self._row.read, key) + custom, about=key)

    def _more(self, key: str, found: Json) -> Fields:
        description = text_in(found, "markdown_description") or text_in(found, "description")
        return {"type": self._type(found) or kind_among(items_in(found, "tags")) or "task", "description": description}

    def _type(self, found: Json) -> str:
        """The task has only a number for it. The workspace lists all but the first two."""
        number, workspace = found.get("custom_item_id"), text_in(found, "team_id")
        if number in (None, 0, 1) or not workspace.isdecimal():
            return "milestone" * (number == 1)
        return self._name_of(number, f"team/{workspace}/custom_item", "custom_items")

    def _is_missing(self, reply: httpx2.Response) -> bool:
        """It says "team not authorized" of a task that it does not know."""
        return super()._is_missing(reply) or as_object(reply.text).get("ECODE") in ("OAUTH_023", "OAUTH_027")


class Shortcut(Api):
    def _more(self, key: str, found: Json) -> Fields:
        workflow, state = found.get("workflow_id"), found.get("workflow_state_id")
        name = self._name_of(state, f"workflows/{workflow}", "states") if isinstance(workflow, int) else ""
        return {"status": name or ("done" if found.get("completed") else "started" if found.get("started") else "open")}


class YouTrack(Api):
    def _more(self, key: str, found: Json) -> Fields:
        custom = {text_in(each, "name"): text_in(each, "value.name") for each in items_in(found, "customFields")}
        status = custom.get("State") or custom.get("Stage") or ("resolved" if found.get("resolved") else "open")
        return {"type": custom.get("Type") or "issue", "status": status, "url": f"{self._site.url}/issue/{key}"}


class Asana(Api):
    def _more(self, key: str, found: Json) -> Fields:
        columns = [text_in(each, "section.name") for each in items_in(found, "data.memberships")]
        status = "completed" if value_in(found, "data.completed") else next(filter(None, columns), "open")
        subtype = text_in(found, "data.resource_subtype").removeprefix("default_")
        return {"type": kind_among(items_in(found, "data.tags")) or subtype, "status": status}

    def _is_missing(self, reply: httpx2.Response) -> bool:
        return reply.status_code in (403, 404)


class Trello(Api):
    def _more(self, key: str, found: Json) -> Fields:
        status = "archived" if found.get("closed") else text_in(found, "list.name")
        url = text_in(found, "shortUrl") or text_in(found, "url")
        return {"type": kind_among(items_in(found, "labels")) or "card", "status": status, "url": url}

    def _is_missing(self, reply: httpx2.Response) -> bool:
        is_closed_to_us = reply.status_code == 401 and "permission requested" in reply.text
        return reply.status_code == 404 or is_closed_to_us or (reply.status_code == 400 and "invalid id" in reply.text)
