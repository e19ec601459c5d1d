"""Settings and prose as statements: one for each value, list item, line or sentence."""

from __future__ import annotations

import json
import re

from waypost.base.syntax import ending_of
from waypost.memory.anchors.statements import Statement

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_PROSE = ("md", "mdx", "markdown", "rst", "adoc")
_MOST_VALUES = 50_000
_MOST_MISSES, _NEARBY = 100, 1_000


def text_statements(path: str, text: str) -> list[Statement]:
    ending = ending_of(path)
    try:
        return _values(ending, text) if ending in ("json", "toml", "yaml", "yml") else _lines(ending, text)
    except (ValueError, RecursionError):  # comments in JSON, or a template in YAML
        return _lines(ending, text)


def _values(ending: str, text: str) -> list[Statement]:
    """The order of keys and the spelling of values are only layout."""
    statements, at, line, misses = list[Statement](), 0, 1, 0
    for keys, value in _flattened((), _parsed(ending, text)):
        if len(statements) > _MOST_VALUES:
            raise ValueError("YAML's aliases can multiply a small file")
        named = [key for key in keys if key]
        end = len(text) if misses < _MOST_MISSES else at + _NEARBY  # what is spelt otherwise costs a whole search
        if (found := text.find(named[-1] if keys and keys[-1] else str(value), at, end)) >= 0:
            line, at = line + text.count("\n", at, found), found
        misses += found < 0
        is_item = keys[-1:] == ("",)
        shown = f"{'.'.join(named)} {'has' if is_item else '='} {json.dumps(value, default=str, ensure_ascii=False)}"
        statements.append(Statement(shown, line, None, ".".join(named if is_item else named[:-1])))
    return statements


def _parsed(ending: str, text: str) -> object:
    if ending == "json":
        return json.loads(text)
    if ending == "toml":
        import tomllib

        return tomllib.loads(text)
    import yaml

    if text.count("[") + text.count("{") + text.count("- - ") > 10_000:
        raise ValueError("libyaml recurses without a limit")
    try:
        documents = list(yaml.load_all(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    except yaml.YAMLError as error:
        raise ValueError(error) from None
    return documents[0] if len(documents) == 1 else documents


def _flattened(keys: tuple[str, ...], value: object) -> Iterator[tuple[tuple[str, ...], object]]:
    """An item of a list has an empty key."""
    if isinstance(value, dict) and value.keys() == {"name", "value"} and isinstance(value["name"], str):
        value = {value["name"]: value["value"]}  # as in Kubernetes; only beside its name is a secret known for one
    if isinstance(value, dict | list) and value:
        for key, inner in value.items() if isinstance(value, dict) else (("", each) for each in value):
            yield from _flattened((*keys, str(key)), inner)
    else:
        yield keys, value


def _lines(ending: str, text: str) -> list[Statement]:
    """A heading or a `[section]` holds what follows. Prose can be wrapped anew, so its unit is the sentence."""
    statements: list[Statement] = []
    section, line, is_prose = "", 1, ending in _PROSE
    above: Statement | None = None
    for piece in re.split(r"((?<=[.!?])\s+|\n(?=\s*[\n#*|`-])\s*|(?<=\n\n))" if is_prose else r"(\n)", text):
        content = piece.strip() if is_prose else re.sub(r"(?:^|\s)(?:#|//|--|;)(?:\s.*|$)|^\s*#.*", "", piece).strip()
        if heading := re.fullmatch(r"#+ (.+)" if is_prose else r"\[([^\]]+)\]", content):
            section, above = heading[1], None
        elif any(map(str.isalnum, content)):
            is_inside = piece[0].isspace() and not is_prose
            statements.append(Statement(content, line, above if is_inside else None, section))
            above = above if is_inside else statements[-1]
        line += piece.count("\n")
    return statements
