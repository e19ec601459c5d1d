"""What one file refers to, and what it may define."""

from __future__ import annotations

import re

from waypost.base.record import Record

ASSET, LINK, STYLE, IMPORT = "asset", "link", "style", "import"
"""A file that a page loads, one that it links to, one that a stylesheet names, and a module."""
LOOKUP, POINTER, FRAGMENT, VARIABLE = "lookup", "pointer", "fragment", "variable"
"""An id that a script asks for, that a label or an aria attribute names, or that a link leads to; a CSS variable."""
HOLE = "\ufffc"
"""Stands for text that a template fills in."""

_QUOTED = re.compile(r"""["'`]([\w.:\[\]-]{1,100})(?=["'`]|[$#]?\{|%[sdv(])""")
_ID = re.compile(r"""(?i:id)\\?["']?\s{0,3}(?:=>|[=:])\s{0,3}\\?["'`:]?([\w.:-]{1,100})""")
_VARIABLE = re.compile(r"(var\(\s{0,20})?(?<![\w-])(--[\w-]+)")
_ANY_VARIABLE = re.compile(r"""(?<![\w(-])--(?=[$#]?\{|%s|["'] ?[+.])""")
_FILE_NAME = re.compile(r"(?<![\w.-])[\w.-]{1,100}\.[a-z][a-z0-9]{1,10}(?=[\"'`$\s?]|\Z)")


class Use(Record):
    kind: str
    target: str
    line: int


class Facts(Record):
    uses: list[Use]
    ids: set[str]
    """Written in its markup."""
    words: set[str]
    """Text that code could turn into an id or a variable, or into the start or the end of one."""
    fields: set[str]
    """Names in template expressions, from which a form helper could make an id."""
    keys: set[str]
    """Of objects in scripts, from which `--${key}` could make a variable."""
    variables: set[str]
    file_names: set[str]
    """Which a route could serve, or a build could write."""
    outside_styles: set[str]
    is_template: bool = False
    is_page: bool = False
    has_base: bool = False

    @classmethod
    def empty(cls) -> Facts:
        return cls([], set(), set(), set(), set(), set(), set(), set())

    def skim(self, text: str) -> None:
        """Take in text of any language. This only ever excuses a reference, so it can be loose."""
        self.words.update(_QUOTED.findall(text), _ID.findall(text))
        if "--" in text:
            self.variables.update(_ANY_VARIABLE.findall(text))
            self.variables.update(name for is_read, name in _VARIABLE.findall(text) if not is_read)

    def skim_file_names(self, text: str) -> None:
        self.file_names.update(_FILE_NAME.findall(text))

    def skim_shorthand(self, text: str) -> None:
        """Haml, Slim and Pug write an id as `div#name`."""
        self.words.update(re.findall(r"#([\w-]+)", text))
        self.fields.update(re.findall(r":(\w+)", text))
