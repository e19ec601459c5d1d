"""Reading CSS, Sass and Less by their tokens. The tree-sitter grammar cannot parse an unquoted `url(../a.png)`."""

from __future__ import annotations

import re

from waypost.assets.facts import HOLE, STYLE, VARIABLE, Facts, Use

_STRING = r""""(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?"""
_TOKENS = rf"""
    /\*.*?(?:\*/|\Z)
  | (?P<rule>@(?:import|use|forward|namespace|plugin)\s*+)?
    (?: url\(\s*+(?:(?P<quoted>{_STRING})\s*+\)|(?P<bare>[^\s"'()]*+)\s*+\)) | (?P<string>{_STRING}) )
  | var\(\s*+(?P<read>--[\w-]{{1,200}}+)\s*+(?P<after>.?)
  | (?P<name>--[\w-]*+|(?<=[}}{HOLE}])[\w-]++(?=\s*+:))
  | [\w-]++
"""
_CSS = re.compile(_TOKENS, re.VERBOSE | re.DOTALL | re.IGNORECASE)
_WITH_LINE_COMMENTS = re.compile(rf"//[^\n]* | {_TOKENS}", _CSS.flags)


def read_styles(facts: Facts, text: str, line: int = 1, *, is_plain: bool = True) -> None:
    at = 0
    for token in (_CSS if is_plain else _WITH_LINE_COMMENTS).finditer(text):
        if not token.lastgroup:
            continue
        line += text.count("\n", at, token.start())
        at, rule = token.start(), (token["rule"] or "").strip().lower()
        if token["read"]:
            if token["after"] == ")":
                facts.uses.append(Use(VARIABLE, token["read"], line))
        elif token["name"]:
            facts.variables.add(token["name"])
        elif rule != "@namespace" and (rule or not token["string"]):
            target = (token["bare"] or token["quoted"] or token["string"] or "").strip("\"'")
            is_beside = is_plain and target.endswith(".css") and "/" not in target
            if rule and not is_beside and not target.startswith((".", "sass:")):
                facts.outside_styles.add(target)
            # Without a dot before it, an import may be a package's. Sass has its own search for every import.
            if not rule or (is_plain and (target.startswith((".", "/")) or target.lower().endswith(".css"))):
                facts.uses.append(Use(STYLE, target, line))
