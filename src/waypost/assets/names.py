"""Whether anything in the project, or anything that it loads, could define an id or a CSS variable."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches

from waypost.assets.facts import FRAGMENT, LOOKUP, Facts, Use

_SET_BY_LIBRARIES = (
    "--tw-", "--bs-", "--radix-", "--reka-", "--bits-", "--kb-", "--mantine-", "--chakra-", "--mui-", "--joy-", "--v-",
    "--el-", "--ion-", "--sl-", "--wa-", "--md-", "--mdc-", "--mat-", "--ant-", "--pf-", "--cds-", "--p-", "--q-",
    "--van-", "--vp-", "--ifm-", "--wp--", "--vscode-", "--tg-", "--pico-", "--bulma-", "--fa-", "--swiper-", "--rdp-",
    "--shiki-", "--spectrum-", "--calcite-", "--docsearch-", "--pagefind-", "--plyr-",
)  # fmt: skip
_TAILWIND = (
    "--color-", "--font-", "--text-", "--spacing", "--radius", "--shadow", "--breakpoint-", "--container-",
    "--tracking-", "--leading-", "--ease-", "--animate-", "--blur-", "--inset-shadow", "--drop-shadow",
    "--perspective-", "--aspect-", "--default-",
)  # fmt: skip
_ONLY_ITS_OWN_PREFIX = re.compile(r"font|icon|bootstrap|normalize|reset|tailwind|animate|leaflet|katex|highlight")


class Ids:
    def __init__(self, everything: Collection[Facts]) -> None:
        self._written = {each for facts in everything for each in facts.ids}
        self._words = {each for facts in everything for each in facts.words}
        self._fields = {each for facts in everything for each in facts.fields}
        self._has_pages = any(facts.is_page for facts in everything)
        self._in_parts = {each for facts in everything if facts.is_template or not facts.is_page for each in facts.ids}

    def is_unknown(self, use: Use, facts: Facts) -> bool:
        name = use.target
        if not re.fullmatch(r"[^\W_][\w.:-]{0,99}", name) or (use.kind == FRAGMENT and name.lower() == "top"):
            return False
        if use.kind == LOOKUP and not self._has_pages:  # a library, or a script for someone else's page
            return False
        is_whole = facts.is_page and not facts.is_template
        if name in facts.ids or name in (self._in_parts if is_whole else self._written):
            return False
        # Django's field `email` has the id `id_email`, and Rails's has `user_email`.
        parts = name.split("_")
        is_field = any("_".join(parts[at:]) in self._fields for at in range(len(parts))) or name.startswith("id_")
        return not (_could_be_made(name, self._words) or (is_field and not is_whole))


class Variables:
    def __init__(self, everything: Collection[Facts], outside_styles: Iterable[str]) -> None:
        self._defined = {each for facts in everything for each in facts.variables}
        self._keys = {each for facts in everything for each in facts.words | facts.keys}
        self._by_rest: dict[str, set[str]] = {}
        for name in self._defined:
            for rest, word in _without_each_word(name):
                self._by_rest.setdefault(rest, set()).add(word)
        outside = sorted(outside_styles)
        self._foreign = _SET_BY_LIBRARIES + _TAILWIND * any("tailwind" in each for each in outside)
        self.unread = [each for each in outside if not _ONLY_ITS_OWN_PREFIX.search(each.lower())]
        """Stylesheets that could define any name."""

    def is_undefined(self, name: str) -> bool:
        if name.startswith(self._foreign) or _could_be_made(name, self._defined):
            return False
        # `--#{$prefix}gap` in Sass leaves only its end, and `--${key}` in a script only the key.
        ends = {name[at + 1 :] for at, letter in enumerate(name) if letter == "-" and at}
        is_keyed = "--" in self._defined and name[2:] in self._keys
        return ends.isdisjoint(self._defined) and not is_keyed

    def is_misspelt(self, name: str) -> bool:
        """One word of it is nearly that of a variable of ours. `gray-100` beside `gray-200` is a scale, not a slip."""
        for rest, word in _without_each_word(name):
            others = self._by_rest.get(rest, set()) - {word, f"{word}er", f"{word}est", re.sub("(er|est)$", "", word)}
            if get_close_matches(word, others, 1, 0.8):
                return True
        return False


def _without_each_word(name: str) -> Iterator[tuple[str, str]]:
    for word in re.finditer(r"(?<=-)[A-Za-z]+(?=-|$)", name[:200]):
        yield f"{name[: word.start()]}*{name[word.end() : 200]}", word[0]


def _could_be_made(name: str, pieces: Collection[str]) -> bool:
    """Whole, with a number after it, or from a start such as `row-` or an end such as `-error`."""
    joints = [at for at, letter in enumerate(name) if letter in "-_" and name[:at].strip("-")]
    whole = (name, name.rstrip("0123456789"))
    return any(each in pieces for each in (*whole, *(name[: at + 1] for at in joints), *(name[at:] for at in joints)))
