"""MCP prompts: the skills, and one that has the agent extract memories."""

from __future__ import annotations

import os

import mcp_types as types
from mcp.shared.exceptions import MCPError

from waypost.base.caller import Caller
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.operations.spec import Call
from waypost.operations.table import load

_EXTRACTION = "extract-memories"
_REQUEST = types.PromptArgument(name="request", description="What to use it on", required=False)


def list_prompts(cwd: str) -> types.ListPromptsResult:
    from waypost.loops.skills import Skills

    skills, _ = Skills(_project(cwd)).readable()
    listed = [types.Prompt(name=each.name, description=each.description, arguments=[_REQUEST]) for each in skills]
    extraction = types.Prompt(
        name=_EXTRACTION, description="Read mined passages, and hand in what is worth remembering."
    )
    return types.ListPromptsResult(prompts=[*listed, extraction])


def get_prompt(cwd: str, name: str, arguments: dict[str, str]) -> types.GetPromptResult:
    from waypost.loops.skills import Skills

    try:
        if name == _EXTRACTION:
            text = load("mine passages").run(Call(Caller(False, "agent"), cwd), {}).render()
        else:
            text = Skills(_project(cwd)).get(name).text
    except Refused as error:
        raise MCPError(types.INVALID_PARAMS, str(error)) from None
    request = arguments.get(_REQUEST.name, "").strip()
    content = types.TextContent(type="text", text=text + f"\n\nThe request: {request}" * bool(request))
    return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])


def _project(cwd: str) -> Project:
    return Project.find(cwd) or Project(os.path.realpath(cwd))
