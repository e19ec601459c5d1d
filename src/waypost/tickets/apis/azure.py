"""The work items of Azure DevOps."""

from __future__ import annotations

import html
import re

import httpx2

from waypost.tickets.apis.api import Api, Fields, Json, text_in

_TEXTS = {
    "System.Description": "",
    "Microsoft.VSTS.TCM.ReproSteps": "Steps to reproduce:\n",
    "Microsoft.VSTS.Common.AcceptanceCriteria": "Acceptance criteria:\n",
}


class Azure(Api):
    def _more(self, key: str, found: Json) -> Fields:
        parts = []
        for field, heading in _TEXTS.items():
            text = text_in(found, f"fields.{field}")
            is_markdown = text_in(found, f"multilineFieldsFormat.{field}").lower() == "markdown"
            parts += [heading + html.unescape(text if is_markdown else _without_tags(text)).strip()] * bool(text)
        return {"description": "\n\n".join(parts)}

    def _is_denied(self, reply: httpx2.Response) -> bool:
        """A 203 is its page for signing in."""
        return reply.status_code in (203, 401)


def _without_tags(markup: str) -> str:
    lines = re.sub(r"(?i)<(?:br|/p|/div|/h\d|/tr|/[ou]l)\b[^<>]*>", "\n", markup)
    return re.sub(r"<[^<>]*>", "", re.sub(r"(?i)<li\b[^<>]*>", "\n- ", lines))
