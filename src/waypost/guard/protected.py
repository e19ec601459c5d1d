"""The files that would give an agent more authority if it could write them."""

from __future__ import annotations

import os

from waypost.base import scopes
from waypost.base.files import names_in
from waypost.base.project import Project, user_state
from waypost.guard.change import Change

_OURS = {
    ".waypost/memory": "Memory is changed through `waypost propose` and `waypost memory`, and a person reviews it.",
    ".waypost/config.toml": "Ask the user to change Waypost's settings.",
    ".waypost/proxies.toml": "Ask the user to run `waypost proxy add` or `waypost proxy remove`.",
    ".waypost/loops": "Ask the user to change the workflow.",
    ".waypost/validators": "Ask the user to change a validator.",
    ".waypost/shelves": "Ask the user to run `waypost shelf pin`.",
    ".waypost/jobs/*/record.*": "Waypost writes a job's record.",
    ".waypost/spool": "Waypost writes that.",
    ".git/waypost": "Waypost writes that.",
    ".git/hooks": "Ask the user to change git's hooks.",
}
_HOOK_FILES = (
    ".claude/settings.json", ".claude/settings.local.json", ".codex/hooks.json", ".codex/config.toml",
    ".gemini/settings.json", ".github/hooks", ".opencode/plugins", ".cursor/hooks.json", ".husky",
    ".windsurf/hooks.json", ".devin/hooks.json", ".devin/hooks.v1.json",
)  # fmt: skip
_OTHER_AUTHORITY = (
    ".git", "**/.git", ".githooks", ".pre-commit-config.yaml", "lefthook.yml", ".mcp.json", ".cursor/mcp.json",
    ".vscode/mcp.json", ".vscode/settings.json", "opencode.json", "opencode.jsonc", ".claude/hooks", ".codex/rules",
    ".*/**/mcp.json", ".*/mcp_config*.json", ".devin/config*.json", ".zed/settings.json", ".augment/settings*.json",
    "kilo.json*", ".grok/config.toml", ".continue/mcpservers", ".aider.conf.yml", ".hermes/plugins",
    ".waypost/cache", ".waypost/ignore", ".waypost/.gitignore",
)  # fmt: skip
_MARKS = ("waypost hook ", "waypost check", '"hook", "opencode"')
_SWITCHES = ("disableAllHooks", "hooks = false", '"Elicitation')
"""An Elicitation hook would answer a gate in place of the user."""


def why_ours(project: Project, path: str, *, is_deleted: bool = False) -> str:
    """For a real path, what to do instead if it is one of Waypost's own. Some disks ignore letter case."""
    inside = (project.relative(path) or "").lower()
    for scope, advice in _OURS.items() if inside else ():
        if scopes.covers(scope, inside) or (is_deleted and scopes.covers(inside, scope) and ".git/" not in scope):
            return advice
    # Finding the state folder takes an import, which only a path with its name has to wait for.
    is_state = "waypost" in (inside or path.lower()).replace(os.sep, "/").split("/") and _is_in(user_state(), path)
    is_cache = inside.startswith(".waypost/cache/") and not is_deleted
    return "Waypost writes that." * (is_state or is_cache or f"{path}{os.sep}".startswith(project.private + os.sep))


def _is_in(folder: str, path: str) -> bool:
    return os.path.join(path, "").lower().startswith(os.path.join(os.path.realpath(folder), "").lower())


def is_hook_file(path: str) -> bool:
    return any(scopes.covers(scope, path.lower()) for scope in _HOOK_FILES)


def disconnects(change: Change) -> bool:
    """An agent may edit a client's settings for its user, but not so as to switch the guard off."""
    before, after = change.before or "", (not change.old_path and change.after) or ""
    is_unhooked = any(after.count(mark) < before.count(mark) for mark in _MARKS)
    is_switched_off = any(after.count(switch) > before.count(switch) for switch in _SWITCHES)
    return is_hook_file(change.old_path or change.path) and (is_unhooked or is_switched_off)


def granting_authority(project: Project, paths: list[str]) -> list[str]:
    """For Waypost's own edit commands, which go round the client's prompts and so are stricter."""
    from waypost.base.git import git

    hooks = project.relative(git(project, "rev-parse", "--git-path", "hooks").strip() or ".git") or "."
    closed = [*_OURS, *_HOOK_FILES, *_OTHER_AUTHORITY, *[hooks.lower()] * (hooks != ".")]
    # Where one is a link, its target is closed too. And a link in place of its folder would bring in another.
    plain = [scope for scope in closed if not scopes.is_glob(scope)]
    inside = [
        f"{scope}/{name}" for scope in plain if scope[:8] != ".waypost" for name in names_in(f"{project.root}/{scope}")
    ]
    closed += {(project.relative(each) or ".").lower() for each in plain + inside} - {".", *closed}
    folders = {folder for scope in plain for folder in scopes.enclosing(scope)}
    return [
        path for path in paths if path.lower() in folders or any(scopes.covers(scope, path.lower()) for scope in closed)
    ]
