"""Tables as a Mermaid entity-relationship diagram."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from waypost.code.schema.tables import Column, ForeignKey, Table


def diagram(tables: Sequence[Table], *, with_incoming: bool) -> str:
    """Entities have ids of ours and their names as labels, so a name can be neither a keyword nor another's twin."""
    lines, ids = ["erDiagram"], dict[tuple[str, str], str]()

    def entity(database: str, name: str) -> str:
        if (database, name) not in ids:
            ids[database, name] = f"t{len(ids) + 1}"
            lines.append(f'  {ids[database, name]}["{_text(name)}"]')
        return ids[database, name]

    def relate(database: str, key: ForeignKey, is_required: bool) -> None:
        start, end = entity(database, key.table), entity(database, key.target)
        lines.append(f'  {start} }}o--{"||" if is_required else "o|"} {end} : "{_text(", ".join(key.columns))}"')

    for table in tables:
        entity(table.database, table.name)
        foreign = {name for key in table.foreign_keys for name in key.columns}
        lines[-1] += " {"
        lines += [*(f"    {_attribute(column, column.name in foreign)}" for column in table.columns), "  }"]
    drawn = set(ids)
    for table in tables:
        required = {column.name for column in table.columns if not column.nullable}
        for key in table.foreign_keys:
            relate(table.database, key, required.issuperset(key.columns))
        for key in table.referenced_by if with_incoming else ():
            if (table.database, key.table) not in drawn:
                relate(table.database, key, False)
    # Mermaid finds this statement anywhere: within quotes, and across lines.
    return re.sub(r"(?i)(?<=direction)(?=\s+(TB|BT|RL|LR))", "_", "\n".join(lines))


def _attribute(column: Column, is_foreign: bool) -> str:
    """Types and names cannot be quoted, so a name that is more than a word is given in full as the comment."""
    name = _word(column.name)
    keys = ", ".join(["PK"] * column.primary_key + ["FK"] * is_foreign)
    comment = f'"{_text(column.name)}"' if name != column.name else ""
    return " ".join(filter(None, [_word(column.type.partition("(")[0] or "any"), name, keys, comment]))


def _word(text: str) -> str:
    word = re.sub(r"\W", "_", text.replace("[]", "_array"), flags=re.ASCII)
    return word if re.match(r"(?i)(?!(pk|fk|uk)$)[a-z_]", word) else f"_{word}"


def _text(text: str) -> str:
    """All but letters, digits and a few marks become Mermaid's own entity codes."""
    return re.sub(r"[^\w .,-]", lambda found: f"#{ord(found[0])};", text) or " "
