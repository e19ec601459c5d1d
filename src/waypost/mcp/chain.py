"""The proxied servers as a client sees them: more tools, whose servers start when they are first called."""

from __future__ import annotations

import sys
from typing import Any

import anyio
import mcp_types as types
from anyio.abc import TaskGroup
from mcp.shared.dispatcher import ProgressFnT

from waypost.base.project import Project
from waypost.base.trust import is_trusted
from waypost.proxies import SEPARATOR, stored
from waypost.proxies.catalog import Tools, known_tools
from waypost.proxies.entry import Entry
from waypost.proxies.link import Forgotten, Link
from waypost.proxies.transports import require_trust

_TO_LIST = 5
"""Clients give a server as little as 10 seconds to start and list its tools."""
_PROTOCOLS_OWN = "io.modelcontextprotocol/"


class Chain:
    """The file and the trust are read for every request, so a removal or a revocation holds at once."""

    def __init__(self, project: Project, tasks: TaskGroup) -> None:
        self._project, self._tasks = project, tasks
        self._links: dict[str, Link] = {}

    async def tools(self) -> list[types.Tool]:
        found = self._stored()
        entries = [entry for entry in found.entries.values() if is_trusted(self._project, entry.trusted_as)]
        # One that failed to start is left until it is called, or it would hold up every listing.
        cold = [entry for entry in entries if self._known(entry) is None]
        starting = [self._links.get(entry.name) or self._link(entry) for entry in cold]
        with anyio.move_on_after(_TO_LIST):
            for link in starting:
                await link.settled.wait()
        for problem in filter(None, [*found.problems.values(), *(link.problem for link in starting)]):
            print(f"waypost: {problem}", file=sys.stderr)
        return [_offered(entry, tool) for entry in entries for tool in self._known(entry) or ()]

    def entry_of(self, name: str) -> Entry:
        entry = self._stored().named(name.partition(SEPARATOR)[0])
        require_trust(self._project, entry)
        return entry

    async def call(
        self, entry: Entry, name: str, arguments: dict[str, Any], report: ProgressFnT | None
    ) -> types.CallToolResult:
        tool = name.partition(SEPARATOR)[2]
        try:
            result = await self._link(entry).call(tool, arguments, entry.timeout, report)
        except Forgotten:
            result = await self._link(entry).call(tool, arguments, entry.timeout, report)
        # These keys describe the other connection, such as who its server is.
        meta = {key: value for key, value in (result.meta or {}).items() if not key.startswith(_PROTOCOLS_OWN)}
        return result.model_copy(update={"meta": meta or None})

    def stop(self) -> None:
        while self._links:
            self._links.popitem()[1].stop()

    def _stored(self) -> stored.Stored:
        """Also stops the servers that may no longer run."""
        found = stored.read(self._project)
        for name, link in list(self._links.items()):
            text = link.entry.trusted_as
            if (
                name not in found.entries
                or found.entries[name].trusted_as != text
                or not is_trusted(self._project, text)
            ):
                self._links.pop(name).stop()
        return found

    def _known(self, entry: Entry) -> Tools | None:
        link = self._links.get(entry.name)
        return link.tools if link and link.tools is not None else known_tools(self._project, entry)

    def _link(self, entry: Entry) -> Link:
        link = self._links.get(entry.name)
        if link and not link.is_over:
            return link
        if link:
            link.stop()
        link = self._links[entry.name] = Link(self._project, entry)
        self._tasks.start_soon(link.run)
        return link


def _offered(entry: Entry, tool: dict[str, Any]) -> types.Tool:
    left_out = ["execution"]  # tasks are not passed on
    if tool.get("outputSchema", {}).get("type") != "object":  # an older client would refuse the whole list
        left_out.append("outputSchema")
    kept = {key: value for key, value in tool.items() if key not in left_out}
    return types.Tool.model_validate(kept | {"name": entry.name + SEPARATOR + tool["name"]})
