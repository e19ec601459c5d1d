"""One run of a proxied server, from its start to its end. Whatever goes wrong with it becomes a refusal."""

from __future__ import annotations

import json
from typing import Any

import anyio
import mcp_types as types
from mcp import Client
from mcp.shared.dispatcher import ProgressFnT
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError

from waypost.base.budget import one_line
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.redact import sanitize
from waypost.journal.digest import telling_lines
from waypost.proxies.catalog import LARGEST, Tools, keep_tools
from waypost.proxies.entry import Entry
from waypost.proxies.transports import Signs, client_for

_MOST_PAGES = 100
_TO_SHOW_LIFE, _TO_SAY_GOODBYE = 2, 1
_AGAIN = "The next call starts it again."


class Forgotten(Refused):
    """An HTTP server no longer knows the session, so the call did not run and can be sent again."""


class Link:
    def __init__(self, project: Project, entry: Entry) -> None:
        self.entry = entry
        self.tools: Tools | None = None
        self.problem = ""
        self.settled = anyio.Event()
        """Set once it has started, or failed to."""
        self._project = project
        self._client: Client | None = None
        self._signs = Signs()
        self._life = anyio.CancelScope()
        self._stopped = anyio.Event()

    @property
    def is_over(self) -> bool:
        return self._stopped.is_set() or (self.settled.is_set() and self._signs.has_exited)

    async def run(self) -> None:
        """A task of its own holds the connection, so that it outlives the call which needed it."""
        self._life.deadline = min(self._life.deadline, anyio.current_time() + self.entry.start_timeout)
        try:
            with self._life:
                async with client_for(self._project, self.entry, self._signs) as client:
                    self.tools, self._client = await _all_tools(client), client
                    keep_tools(self._project, self.entry, self.tools)
                    self._life.deadline = float("inf")
                    self.settled.set()
                    await self._stopped.wait()
            if self.tools is None:
                self.problem = self._told(f"did not start within {self.entry.start_timeout} s")
        except Refused as error:
            self.problem = str(error)
        except Exception as error:
            self.problem = self._told("could not be reached" if self.entry.url else "could not be started", error)
        finally:
            self._client = None
            self._stopped.set()
            self.settled.set()

    def stop(self) -> None:
        self._stopped.set()
        self._life.deadline = anyio.current_time() + _TO_SAY_GOODBYE * self.settled.is_set()

    async def call(
        self, tool: str, arguments: dict[str, Any], seconds: int, report: ProgressFnT | None
    ) -> types.CallToolResult:
        await self.settled.wait()
        client = self._client
        if not client:
            raise Refused(self.problem or self._told("has stopped", advice=_AGAIN))
        try:
            with anyio.move_on_after(seconds):
                return await client.call_tool(tool, arguments, progress_callback=report)
        except SessionNotFoundError as error:
            self.stop()
            raise Forgotten(self._told("lost its session", error, _AGAIN)) from None
        except ConnectionClosedError as error:
            self.stop()
            raise Refused(self._told("stopped before it answered", error, f"The call may have run. {_AGAIN}")) from None
        except Exception as error:
            raise Refused(self._told("failed the call", error, with_signs=bool(self.entry.url))) from None
        if await _shows_life(client):  # only this call is slow, and the server may hold state that others need
            raise Refused(f"the server '{self.entry.name}' took over {seconds} s, so the call was cancelled.")
        self.stop()
        raise Refused(self._told(f"took over {seconds} s and answers nothing, so it was stopped", advice=_AGAIN))

    def _told(self, what: str, error: BaseException | None = None, advice: str = "", *, with_signs: bool = True) -> str:
        while error and (cause := error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__):
            error = cause
        said = sanitize(self.entry.masked(str(error) or type(error).__name__), 1000) if error else ""
        signs = telling_lines(self.entry.masked(self._signs.text)) if with_signs else ""
        details = one_line("; ".join(filter(None, [said.rstrip("."), signs])), 1500)
        return f"the server '{self.entry.name}' {what}{f': {details}' * bool(details)}. {advice}".strip()


def fetch_tools(project: Project, entry: Entry) -> Tools:
    """Start a server only to learn its tools."""

    async def visit() -> Link:
        link = Link(project, entry)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(link.run)
            await link.settled.wait()
            link.stop()
        return link

    link = anyio.run(visit)
    if link.tools is None:
        raise Refused(link.problem)
    return link.tools


async def _all_tools(client: Client) -> Tools:
    tools: dict[str, dict[str, Any]] = {}
    cursor = None
    for _ in range(_MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        # Tasks are not passed on, so a tool that runs only as one could never be called.
        usable = [tool for tool in page.tools if not tool.execution or tool.execution.task_support != "required"]
        tools |= {tool.name: tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in usable}
        if len(json.dumps(tools)) > LARGEST:
            break
        if not (cursor := page.next_cursor):
            return list(tools.values())
    raise ValueError(f"its list of tools is over {_MOST_PAGES} pages or {LARGEST >> 20} MB")


async def _shows_life(client: Client) -> bool:
    """The newer protocol has no ping."""
    try:
        with anyio.fail_after(_TO_SHOW_LIFE):
            await client.list_tools()
    except Exception:
        return False
    return True
