"""The skills as MCP prompts."""

from __future__ import annotations

import os

import mcp_types as types
from mcp.shared.exceptions import MCPError

from waypost.base.errors import Refused
from waypost.base.project import Project

_REQUEST = types.PromptArgument(name="request", description="What to use it on", required=False)


def list_prompts(cwd: str) -> types.ListPromptsResult:
    from waypost.loops.skills import Skills

    skills, _ = Skills(_project(cwd)).readable()
    listed = [types.Prompt(name=each.name, description=each.description, arguments=[_REQUEST]) for each in skills]
    return types.ListPromptsResult(prompts=listed)


def get_prompt(cwd: str, name: str, arguments: dict[str, str]) -> types.GetPromptResult:
    from waypost.loops.skills import Skills

    try:
        skill = Skills(_project(cwd)).get(name)
    except Refused as error:
        raise MCPError(types.INVALID_PARAMS, str(error)) from None
    request = arguments.get(_REQUEST.name, "").strip()
    content = types.TextContent(type="text", text=skill.text + f"\n\nThe request: {request}" * bool(request))
    return types.GetPromptResult(
        description=skill.description, messages=[types.PromptMessage(role="user", content=content)]
    )


def _project(cwd: str) -> Project:
    return Project.find(cwd) or Project(os.path.realpath(cwd))
