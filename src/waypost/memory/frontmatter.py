"""Markdown files that open with YAML between `---` lines."""

from __future__ import annotations

import json
import re

from waypost.base import scopes
from waypost.base.errors import Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 1
_MOST_BRACKETS, _MOST_ALIASES = 1000, 10
_ONE_A_LINE = ("says", "given")
_QUOTED = r'(?m)^[ -]*(?:\w+: )?"(?:[^"\\\n]|\\.)*+"$'


def split(text: str, name: str) -> tuple[dict[str, Any], str]:
    """The fields, with lower-case keys and every scalar as text, and the body. Errors name the file and line."""
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if line.startswith(("<<<<<<< ", ">>>>>>> ")):
            raise Refused(f"{name}:{number}: a merge conflict marker. Resolve the conflict.")
    fences = [at for at, line in enumerate(lines) if line.rstrip() == "---"][:2]
    if not fences or any(line.strip() for line in lines[: fences[0]]):
        return {}, text.strip()
    if len(fences) < 2:
        raise Refused(f"{name}:{fences[0] + 1}: the front matter is never closed. Add a line of ---.")
    fields = _fields("\n".join(lines[fences[0] + 1 : fences[1]]), name, fences[0] + 2)
    if str(fields.get("format", FORMAT)) != str(FORMAT):
        raise Refused(f"{name}: format {fields['format']} is from a newer Waypost. Upgrade Waypost to read it.")
    return fields, "\n".join(lines[fences[1] + 1 :]).strip()


def join(fields: dict[str, Any], body: str) -> str:
    """JSON is valid YAML, so writing needs no YAML library and no text can turn into syntax."""
    return "\n".join(["---", f"format: {FORMAT}", *_lines(fields), "---", body, ""])


def updated(text: str, changes: dict[str, Any]) -> str:
    """The text with these fields set, or dropped if empty. The rest stays as it was typed, comments included."""
    found = re.match(r"(\s*---[ \t]*\n)((?:.*\n)*?)(?=---[ \t]*$)", text, re.MULTILINE)
    if not found:
        return join(changes, text.strip())
    if re.match(r"(?:[ \t]*(?:#.*)?\n)*+[ {]", found[2]):  # indented or in braces, where no line can be added
        fields, body = split(text, "the memory")
        return join({key: value for key, value in fields.items() if key != "format"} | changes, body)
    keys = "|".join(changes)
    kept = re.sub(rf"""(?im)^["']?(?:{keys})["']? *:.*\n(?:(?:[ \t-].*)?\n)*""", "", found[2])
    return found[1] + kept + "".join(f"{line}\n" for line in _lines(changes)) + text[found.end() :]


def _lines(fields: dict[str, Any]) -> list[str]:
    lines = []
    for key, value in fields.items():
        if value and isinstance(value, list) and (isinstance(value[0], dict) or key in _ONE_A_LINE):
            lines.append(f"{key}:")
            for item in value:
                first, *rest = _lines(item) if isinstance(item, dict) else [_scalar(item)]
                lines += [f"- {first}", *(f"  {line}" for line in rest)]
        elif value:
            lines.append(f"{key}: {_scalar(value)}")
    return lines


def paths_in(fields: dict[str, Any], name: str) -> list[str]:
    paths = fields.get("paths") or fields.get("path") or []
    paths = paths.split(",") if isinstance(paths, str) else paths
    if not isinstance(paths, list) or not all(isinstance(path, str) for path in paths):
        raise Refused(f"{name}: 'paths' must be a list of paths, such as [src/cart.py].")
    if any(map(scopes.has_too_many_wildcards, paths)):
        raise Refused(f"{name}: a path has more than {scopes.MOST_WILDCARDS} wildcards. Simplify it.")
    return [scopes.tidy(path) for path in paths if path.strip()]


def _fields(source: str, name: str, first_line: int) -> dict[str, Any]:
    import yaml

    syntax = re.sub(_QUOTED, "", source) if len(source) > _MOST_BRACKETS else source
    if syntax.count("[") + syntax.count("{") + syntax.count("- - ") > _MOST_BRACKETS:
        raise Refused(f"{name}:{first_line}: the front matter is nested too deeply. Flatten it.")
    # The base loader keeps `id: 12e45678` and `level: no` as the text that was typed.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        events = yaml.parse(source, loader) if "&" in syntax and syntax.count("*") > _MOST_ALIASES else ()
        if sum(isinstance(each, yaml.AliasEvent) for each in events) > _MOST_ALIASES:  # each can double the size
            raise Refused(f"{name}:{first_line}: the front matter has over {_MOST_ALIASES} aliases. Write them out.")
        fields = yaml.load(source, loader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        line = first_line + getattr(getattr(error, "problem_mark", None), "line", 0)
        raise Refused(f"{name}:{line}: {getattr(error, 'problem', 'unreadable YAML')}. Fix the front matter.") from None
    if not isinstance(fields, dict):
        raise Refused(f"{name}:{first_line}: the front matter must be 'key: value' lines.")
    return {key.lower(): value for key, value in fields.items()}


def _scalar(value: object) -> str:
    is_word = isinstance(value, str) and value.isascii() and value.replace("-", "").isalpha() and value[0] != "-"
    written = str(value) if is_word else json.dumps(value, ensure_ascii=False)
    return written if written.isprintable() else "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in written)
