"""Reading HTML, and the templates and components that become it."""

from __future__ import annotations

import re
from contextlib import suppress
from html.parser import HTMLParser

from waypost.assets.facts import ASSET, FRAGMENT, HOLE, LINK, POINTER, Facts, Use
from waypost.assets.scripts import POINTERS, read_script
from waypost.assets.styles import read_styles
from waypost.base.syntax import ending_of

_TEMPLATE_COMMENTS = (
    (r"\{%-?\s*comment\b", r"endcomment\s*-?%\}"),
    (r"\{\{(?:--|!--)", r"--\}\}"),
    (r"\{#\s", r"#\}"),
    (r"<%#", "%>"),
    (r"@\*", r"\*@"),
)
_EXPRESSIONS = ((r"\{\{", r"\}\}"), (r"\{%", r"%\}"), ("<%", "%>"), (r"<\?(?!xml)", r"\?>"), (r"\{!!", r"!!\}"))
_TEMPLATING = [
    (re.compile(start), re.compile(end), (start, end) in _EXPRESSIONS)
    for start, end in _TEMPLATE_COMMENTS + _EXPRESSIONS
]
_LOADING = ("script", "img", "source", "video", "audio", "track", "embed", "input", "image", "use", "object")
_LOADED_RELATIONS = {"stylesheet", "icon", "apple-touch-icon", "mask-icon", "manifest", "preload", "modulepreload"}
_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript", "text/babel")
_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,+(?=\s|$)|[^,]*)")


def read_markup(facts: Facts, path: str, text: str) -> None:
    is_component = ending_of(path) in ("vue", "svelte", "astro")
    facts.is_template = ending_of(path) not in ("html", "htm") or text.startswith("---") or "<!--#" in text
    if facts.is_template and not is_component:  # Blade's and Razor's directives have no closing mark
        for directive in re.findall(r"@[A-Za-z.]+ ?\(.*", text):
            facts.skim(directive)
    reader = _Reader(facts, is_component)
    with suppress(AssertionError):  # how the parser meets a broken `<![`
        reader.feed(text if is_component else _without_templating(facts, text))


def _without_templating(facts: Facts, text: str) -> str:
    for opening, closing, is_code in _TEMPLATING:
        kept, at = [], 0
        while (start := opening.search(text, at)) and (end := closing.search(text, start.end())):
            inside = text[start.start() : end.end()]
            if is_code:
                _take_expression(facts, inside)
            kept += [text[at : start.start()], HOLE, "\n" * inside.count("\n")]
            facts.is_template, at = True, end.end()
        text = "".join(kept) + text[at:]
    return text


def _take_expression(facts: Facts, text: str) -> None:
    facts.skim(text)
    facts.fields.update(re.findall(r"\w+", text))


class _Reader(HTMLParser):
    def __init__(self, facts: Facts, is_component: bool) -> None:
        super().__init__()
        self._facts, self._is_component = facts, is_component
        self._opened: tuple[str, dict[str, str]] = ("", {})

    def handle_decl(self, decl: str) -> None:
        self._facts.is_page = True

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        facts, written = self._facts, self.get_starttag_text() or ""
        values = {name.lstrip(HOLE): (value or "").strip() for name, value in attrs}
        self._opened = tag, values
        facts.is_page |= tag in ("html", "body")
        facts.has_base |= tag == "base" and "href" in values
        is_custom = "-" in tag or ":" in tag or "." in tag or (self._is_component and written[1].isupper())
        for name, value in values.items():
            if name == "id" or (name == "name" and tag == "a"):
                self._define(value)
            elif name == "style":
                facts.skim(value)
                read_styles(facts, value, self._line_of(name))
            elif name.startswith((":", "v-", "x-", "th:", "asp-", "[", "ng-")) or "{" in value:
                facts.is_template = True
                _take_expression(facts, value)
            elif f"th:{name}" in values:  # Thymeleaf replaces it
                continue
            elif is_custom or name.startswith(("data-", "on")):
                facts.skim(f"'{value}'")
            else:
                uses = _uses(tag, name, value, values)
                facts.uses += [Use(kind, target, self._line_of(name)) for kind, target in uses]
            if "--" in name or (name == "class" and "--" in value):
                facts.skim(f"{name} {value}")
        if tag == "link" and "stylesheet" in values.get("rel", "").lower():
            facts.outside_styles.add(values.get("href", ""))
        if tag == "script" and "tailwind" in values.get("src", ""):
            facts.outside_styles.add("tailwindcss")

    def handle_endtag(self, tag: str) -> None:
        self._opened = "", {}

    def handle_data(self, data: str) -> None:
        (tag, values), line = self._opened, self.getpos()[0]
        if tag == "style":
            read_styles(self._facts, data, line, is_plain=values.get("lang", "css") == "css")
        elif tag == "script" and values.get("type", "").lower() in _SCRIPT_TYPES:
            read_script(self._facts, "a.ts" if values.get("lang") == "ts" else "a.tsx", data, line)
        elif tag == "script":
            self._facts.skim(data)

    def _define(self, value: str) -> None:
        pieces = re.split(rf"{HOLE}\s*|\$?\{{.*\}}?", value)
        if len(pieces) == 1:
            self._facts.ids.add(value)
        else:
            self._facts.skim(value)
            self._facts.words.update(pieces, re.findall(r"\}([\w-]+)", value))

    def _line_of(self, name: str) -> int:
        written = self.get_starttag_text() or ""
        found = re.search(rf"\s{re.escape(name)}\s*=", written, re.IGNORECASE) if "\n" in written else None
        return self.getpos()[0] + (written.count("\n", 0, found.start() + 1) if found else 0)


def _uses(tag: str, name: str, value: str, values: dict[str, str]) -> list[tuple[str, str]]:
    if HOLE in value or not value:
        return []
    if name in POINTERS:
        is_list = name.startswith("aria-") or tag == "output"
        return [(POINTER, each) for each in (value.split() if is_list else [value])]
    if name in ("srcset", "imagesrcset"):
        return [(ASSET, each) for each in _CANDIDATE.findall(value)]
    if name in ("href", "xlink:href") and value.startswith("#"):
        # With a handler or a hook for one, the fragment is often only a placeholder.
        is_scripted = any(key.startswith(("on", "@", "v-on", "ng-", "data-", "role")) for key in values)
        return [] if is_scripted or tag not in ("a", "area") else [(FRAGMENT, value[1:])]
    if (name == "href" and tag in ("a", "area")) or (name == "src" and tag == "iframe"):
        return [(LINK, value)]
    is_loaded = tag in _LOADING or (tag == "link" and _LOADED_RELATIONS & set(values.get("rel", "").lower().split()))
    return [(ASSET, value)] if is_loaded and name in ("src", "href", "xlink:href", "poster", "data") else []
