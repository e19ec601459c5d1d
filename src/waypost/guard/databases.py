"""Table designs that teams tend to regret."""

from __future__ import annotations

import re

from waypost.base.budget import one_line
from waypost.base.project import Project
from waypost.code.inflection import snake_case
from waypost.guard.findings import IMPORTANT, Finding
from waypost.guard.schema_files import SchemaFiles
from waypost.guard.suppression import is_suppressed
from waypost.guard.uniqueness import is_unique

TYPE_CHECKING = False
if TYPE_CHECKING:
    from waypost.code.paths import PathFilter
    from waypost.code.schema.tables import Table

ONE_TO_ONE, EAV, KEY_VALUE = "database/one-to-one", "database/entity-attribute-value", "database/key-value-settings"

_SETTING = r"setting|config|configuration|option|pref|preference|param|parameter"
_ATTRIBUTE = r"attr|attribute|prop|property|field|meta"
_KEY_COLUMN = rf"(?:\w+_)?key|k|var|(?:\w+_)?(?:{_SETTING}|{_ATTRIBUTE})(?:_name|_code|_id)?"
_VALUE_COLUMN = r"(?!old_|new_|default_)(?:\w+_)?val(?:ue)?|value_\w+|v"
_BOOKKEEPING = r"id|uuid|\w+_(?:at|on|by|by_id)|created|updated|modified|(?:\w+_)?type|description"
_NOT_SETTINGS = r"cache|session|\block|_lock|expir|metadata"
_MOST_OTHER_COLUMNS = 2


def anti_patterns(project: Project, visible: list[str], paths: PathFilter) -> list[Finding]:
    """Each is reported where its table is created."""
    files = SchemaFiles(project.root, visible, paths)
    findings = []
    for table, touching, neighbours in files.tables():
        found = _rows_for_columns(table) or _split(table, neighbours, files, touching)
        if found and not is_suppressed(files.text(table.path), table.line):
            rule, message = found
            findings.append(Finding(table.path, table.line, rule, IMPORTANT, one_line(f"{table.name} {message}", 400)))
    return findings


def _rows_for_columns(table: Table) -> tuple[str, str] | None:
    """A table that is little more than a column of names and a column of values."""
    name = snake_case(table.name)
    is_for_settings = re.search(rf"(?:{_SETTING})s?(?![a-z])", name) is not None
    columns = [snake_case(column.name) for column in table.columns]
    values = [each for each in columns if re.fullmatch(_VALUE_COLUMN, each)]
    keys = [each for each in columns if re.fullmatch(_KEY_COLUMN, each)]
    if not keys and (is_for_settings or re.search(_ATTRIBUTE, name)):
        keys = [each for each in columns if each == "name"]
    rest = [each for each in columns if each not in (*keys, *values) and not re.fullmatch(_BOOKKEEPING, each)]
    pointing = {snake_case(column) for key in table.foreign_keys for column in key.columns}
    owners = [each for each in rest if each in pointing or each.endswith("_id") or each == "entity"]
    if not keys or not values or len(rest) - len(owners) > _MOST_OTHER_COLUMNS:
        return None
    if (owners or len(keys) > 1) and not is_for_settings:
        return EAV, "keeps attributes as rows, which have no types or constraints. Use columns, or one JSON column"
    if is_for_settings or not re.search(_NOT_SETTINGS, " ".join([name, *columns])):
        return KEY_VALUE, "keeps settings as keys and values, which have no types or defaults. Give each a column"
    return None


def _split(table: Table, neighbours: set[str], files: SchemaFiles, touching: list[str]) -> tuple[str, str] | None:
    """A table whose every row belongs to one row of another, which has no second one.

    A table of an installed package cannot take more columns, and Django's `_ptr` is inheritance, so neither counts.
    """
    primary = [column.name for column in table.columns if column.primary_key]
    columns = {column.name: column for column in table.columns}
    for key in table.foreign_keys:
        if key.target.lower() not in neighbours or key.target == table.name or key.columns[0].endswith("_ptr_id"):
            continue
        column = columns.get(key.columns[0]) if len(key.columns) == 1 else None
        if sorted(key.columns) == sorted(primary) or (
            column
            and (not column.nullable or len(table.foreign_keys) == 1)
            and is_unique(table, column, files.text(table.path), list(map(files.text, touching)))
        ):
            return ONE_TO_ONE, f"has at most one row for each of {key.target}. Its columns could be that table's"
    return None
