"""A project's items, in the order in which they last changed."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import sqlalchemy as sa

from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE
from waypost.memory.synced.item import Item
from waypost.server.database import upsert
from waypost.server.tables import metadata, projects

_PAGE_ITEMS, _PAGE_SIZE = 2000, 4 * MEGABYTE

items = sa.Table(
    "items",
    metadata,
    sa.Column("project_id", sa.Integer, sa.ForeignKey("projects.id"), primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("seq", sa.BigInteger, nullable=False),
    sa.Column("size", sa.Integer, nullable=False),
    sa.Column("file", sa.Text, nullable=False),
    sa.Column("by", sa.Text, nullable=False),
    sa.Column("history", sa.Text, nullable=False),
    sa.Column("content", sa.Text),
    sa.Index("items_in_order", "project_id", "seq", unique=True),
)

# A cursor quotes a push's random mark. After a restore, numbers are given out again and marks are not.
pushes = sa.Table(
    "pushes",
    metadata,
    sa.Column("project_id", sa.Integer, sa.ForeignKey("projects.id"), primary_key=True),
    sa.Column("last_seq", sa.BigInteger, primary_key=True),
    sa.Column("mark", sa.Text, nullable=False),
    sa.Column("total", sa.Integer, nullable=False),
)

_PROJECT, _SEQ = sa.bindparam("project", type_=sa.Integer), sa.bindparam("seq", type_=sa.BigInteger)
_PUSHES = sa.select(pushes).where(pushes.c.project_id == _PROJECT).limit(1)
_LATEST_PUSH = _PUSHES.order_by(pushes.c.last_seq.desc())
_PUSH_OF_SEQ = _PUSHES.where(pushes.c.last_seq >= _SEQ).order_by(pushes.c.last_seq)
_AFTER = sa.select().where(items.c.project_id == _PROJECT, items.c.seq > _SEQ).order_by(items.c.seq)
_SIZES = _AFTER.add_columns(items.c.seq, items.c.size).limit(_PAGE_ITEMS + 1)
_FIELDS = ("key", "file", "history", "content", "by")
_PAGE = _AFTER.add_columns(*items.c[_FIELDS]).where(items.c.seq <= sa.bindparam("last"))


class Feed:
    def __init__(self, db: sa.Connection, project_id: int) -> None:
        self._db, self._project_id = db, project_id

    def seq_at(self, cursor: str) -> int | None:
        """None for a cursor that this database did not give out."""
        seq = cursor.partition(".")[0]
        if not cursor:
            return 0
        return int(seq) if seq.isdecimal() and len(seq) < 19 and self._cursor_at(int(seq)) == cursor else None

    def after(self, seq: int) -> tuple[list[dict[str, Any]], str, bool]:
        """A page of items, the cursor after it unless nothing is new, and whether more follow."""
        sizes = self._ask(_SIZES, seq).all()
        if not sizes:
            return [], "", False
        totals = accumulate(each.size for each in sizes[:_PAGE_ITEMS])
        count = max(sum(total <= _PAGE_SIZE for total in totals), 1)
        last = sizes[count - 1].seq
        page = [dict(zip(_FIELDS, row, strict=True)) for row in self._ask(_PAGE, seq, last=last).all()]
        # An item that changed between the two queries has left this page for a later one.
        return page, self._cursor_at(last), len(page) < len(sizes)

    def append(self, changes: Sequence[tuple[Item, int]], most: int) -> list[Item]:
        """Store each item whose sender had seen all of it, which is the first so many versions of its history."""
        # Pushes to a project take turns, so numbers are committed in order and no reader can pass one that is late.
        turn = sa.select(projects.c.id).where(projects.c.id == self._project_id).with_for_update(key_share=True)
        self._db.execute(turn)
        named = (items.c.project_id == self._project_id, items.c.key.in_([item.key for item, _ in changes]))
        stored: dict[str, str] = dict(self._db.execute(sa.select(items.c.key, items.c.history).where(*named)).all())
        fresh = [
            item
            for item, seen in changes
            if seen < len(item.history) and item.history[:seen] == stored.get(item.key, "").split()
        ]
        taken = list({item.key: item for item in fresh}.values())
        if taken:
            self._store(taken, sum(item.key not in stored for item in taken), most)
        return taken

    def _store(self, taken: list[Item], new: int, most: int) -> None:
        latest = self._ask(_LATEST_PUSH, 0).first()
        seq, total = (latest.last_seq, latest.total + new) if latest else (0, new)
        if new and total > most:
            raise Refused(f"the project would hold over {most:,} items. Start another project for the rest.")
        rows = [self._row(item, number) for number, item in enumerate(taken, seq + 1)]
        upsert(self._db, items, rows)
        push = {"last_seq": seq + len(rows), "mark": secrets.token_hex(8), "total": total}
        self._db.execute(pushes.insert(), push | {"project_id": self._project_id})

    def _row(self, item: Item, seq: int) -> dict[str, Any]:
        history = " ".join(item.history)
        size = len(history) + len((item.content or "").encode())
        fields = {name: getattr(item, name) for name in _FIELDS}
        return fields | {"project_id": self._project_id, "seq": seq, "size": size, "history": history}

    def _cursor_at(self, seq: int) -> str:
        push = self._ask(_PUSH_OF_SEQ, seq).first()
        return f"{seq}.{push.mark}" if push else ""

    def _ask(self, query: sa.Executable, seq: int, **more: int) -> sa.CursorResult[Any]:
        return self._db.execute(query, {"project": self._project_id, "seq": seq, **more})
