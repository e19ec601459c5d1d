"""The project's database."""

from __future__ import annotations

from waypost.base.result import Result
from waypost.operations.spec import ANYONE, Call, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


@operation(callers=ANYONE, read_only=True)
def schema(call: Call, table: str = "", *, mermaid: bool = False, path: Sequence[str] = (), limit: int = 50) -> Result:
    """Show the database's tables, columns and foreign keys, as the migrations leave them.

    It reads SQL, Django, SQLAlchemy, Alembic, Prisma, Laravel and Rails, and runs nothing. `?` marks a nullable column.

    Args:
        table: a name or part of one; this also shows the keys that point at it
        mermaid: write a Mermaid diagram
        path: only what this file, folder or glob defines or changes
        limit: how many tables

    Example: waypost schema orders
    """
    from waypost.code.index.access import ask
    from waypost.code.paths import PathFilter
    from waypost.code.schema.answer import schema

    paths = PathFilter(call.project, call.cwd, path)
    return ask(call.project, lambda index: schema(index, table, paths, limit, as_mermaid=mermaid), call.progress)
