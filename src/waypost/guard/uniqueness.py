"""Whether a column is unique by itself. The parsed schema has no constraints, so this reads their declarations."""

from __future__ import annotations

import re

from waypost.code.schema.tables import Column, Table

_QUOTE = r"""["'`\[\]]?"""
_NEXT_TABLE = r"(?im)\bcreate\s+table\b|^\s*model \w+ \{|^class |\bcreate_table\b|Schema::|\bTable\(|\balter\s+table\b"
_UNIQUE = r"(?:(?<!@@)\bunique\b(?!\s*(?:[=:]\s*false|\(\s*[^\s)])))"
_LIST_OF_SEVERAL = r"\[[^\]]*[^\s\[][, ]+[^\s\]][^\]]*\]"
_LONGEST_DECLARATION = 20_000


def is_unique(table: Table, column: Column, declaration: str, later: list[str]) -> bool:
    """`declaration` is the text of the file that creates the table, and `later` that of all that touch it."""
    if column.type.startswith("OneToOne"):
        return True
    name = rf"{_QUOTE}{re.escape(column.name)}{_QUOTE}"
    # Rails and Django name the relation, and add `_id` themselves.
    stem = re.escape(column.name.removesuffix("_id"))
    inline = rf"(?:^|[(,]|references)\s*{_QUOTE}{stem}(?:_id)?\b(?:[^,()\n]|\([^()]*\))*?{_UNIQUE}"
    by_keyword = rf"\b{stem}(?:_id)?\b.*(?:\bunique\s*[=:]\s*true|->unique\(\))"
    alone = rf"\(\s*\[?{name}\]?\s*\)"
    constraint = rf"unique(?:constraint|\s+(?:key|index)\s*\S*)?\s*{alone}"
    own = re.sub(r"(?m)(?:--|//|#).*", "", _statement(declaration, table.line))
    if re.search(rf"(?im){inline}|^(?!.*{_LIST_OF_SEVERAL}).*?{by_keyword}|{constraint}", own):
        return not any(_may_drop_it(column, text) for text in later)
    of_table = rf"(?:only\s+)?(?:\S+\.)?{_QUOTE}{re.escape(table.name)}{_QUOTE}"
    index = rf"create\s+unique\s+index[^;(]*?\son\s+{of_table}\s*(?:using \w+ )?{alone}\s*;"
    added = rf"alter\s+table\s+{of_table}\s+add\s+(?:constraint\s+\S+\s+)?{constraint}"
    is_added = any(re.search(rf"(?i){index}|{added}", text) for text in later)
    return is_added and not any(_may_drop_it(column, text) for text in later)


def _statement(text: str, line: int) -> str:
    first, _, rest = text.split("\n", line - 1)[-1][:_LONGEST_DECLARATION].partition("\n")
    own = f"{first}\n{re.split(_NEXT_TABLE, rest, maxsplit=1)[0]}"
    return own.partition(";")[0] if re.search(r"(?i)create\s+table", first) else own


def _may_drop_it(column: Column, text: str) -> bool:
    drop = r"(?:drop|remove)[\s_]*(?:index|unique|constraint)"
    return re.search(rf"(?i){drop}[^;\n]*{re.escape(column.name)}(?!_fk|_foreign)", text) is not None
