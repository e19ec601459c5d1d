"""Finding things in the code."""

from __future__ import annotations

from waypost.base.errors import Refused
from waypost.base.result import Result
from waypost.operations.spec import ANYONE, Call, Words, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from waypost.code.index.store import Index

_HITS, _USES = 7, 20


@operation(callers=ANYONE, read_only=True)
def search(call: Call, query: Words, *, path: Sequence[str] = (), limit: int = _HITS) -> Result:
    """Find code by name, keywords, a question or an error message.

    A name may be partial, misspelt or in another case style. Each hit has its enclosing signature.

    Args:
        query: any text
        path: only in this file, folder or glob
        limit: how many hits

    Example: waypost search where are retries counted
    """
    from waypost.code.paths import PathFilter
    from waypost.code.search.answer import search

    paths = PathFilter(call.project, call.cwd, path)
    return _ask(call, lambda index: search(index, query, paths, limit))


@operation(callers=ANYONE, read_only=True)
def grep(
    call: Call,
    pattern: str,
    path: Sequence[str] = (),
    *,
    ignore_case: bool = False,
    fixed: bool = False,
    offset: int = 0,
    limit: int = 30,
) -> Result:
    """List the lines that match a regular expression (RE2).

    Args:
        pattern: what one line must hold
        path: only in these files, folders or globs
        ignore_case: match upper and lower case alike
        fixed: take the pattern as plain text
        offset: how many lines to pass over
        limit: how many lines

    Example: waypost grep "def \\w+_total" src
    """
    from waypost.code.grep import expression, grep
    from waypost.code.paths import PathFilter

    checked = expression(pattern, fixed=fixed, ignore_case=ignore_case)
    paths = PathFilter(call.project, call.cwd, path)
    return _ask(call, lambda index: grep(index, checked, paths, offset, limit))


@operation(callers=ANYONE, read_only=True)
def refs(
    call: Call,
    name: str,
    *,
    path: Sequence[str] = (),
    all_: bool = False,
    callers: bool = False,
    callees: bool = False,
    depth: int = 1,
    offset: int = 0,
    limit: int = _USES,
) -> Result:
    """List where a name is defined, imported, called and used.

    It follows aliases and re-exports, and keeps comments and strings apart.

    Args:
        name: such as total, Cart.total or cart.py:total
        path: only in this file, folder or glob
        all_: also list comments, strings and unrelated namesakes
        callers: show the functions that call it, as a tree
        callees: show the functions that it calls, as a tree
        depth: levels of callers or callees, up to 6
        offset: how many references to pass over
        limit: how many references

    Example: waypost refs Cart.total --callers --depth 2
    """
    from waypost.code.paths import PathFilter
    from waypost.code.refs.listing import references

    paths = PathFilter(call.project, call.cwd, path)
    if callers and callees:
        raise Refused("give --callers or --callees, not both.")
    if not (callers or callees):
        if depth > 1:
            raise Refused("--depth goes with --callers or --callees.")
        return _ask(call, lambda index: references(index, name, paths, with_all=all_, offset=offset, limit=limit))
    from waypost.code.refs.graph import call_tree

    return _ask(call, lambda index: call_tree(index, name, paths, upwards=callers, depth=depth, limit=limit))


@operation(callers=ANYONE, read_only=True)
def symbols(call: Call, file: str, *, limit: int = 150) -> Result:
    """Outline a file: its definitions, with signatures and lines.

    Args:
        file: a path
        limit: how many definitions; the most deeply nested go first

    Example: waypost symbols src/cart.py
    """
    from waypost.code.paths import locate
    from waypost.code.symbols import symbols

    return symbols(call.project, locate(call.project, call.cwd, file), limit)


@operation(callers=ANYONE, read_only=True)
def read(call: Call, file: str, part: str = "", *, limit: int = 300) -> Result:
    """Show part of a file, with what the team knows about it.

    Args:
        file: a path, or path:part
        part: a symbol, a range such as 10-40, or one line for the definition around it
        limit: how many lines

    Example: waypost read src/cart.py Cart.total
    """
    from waypost.code.excerpt import excerpt
    from waypost.memory.recall import facts_about

    found = excerpt(call.project, call.cwd, file, part, limit)
    found.memories = facts_about(call.project, found.path)
    return found


@operation(callers=ANYONE, read_only=True)
def ls(call: Call, path: str = ".", *, limit: int = 60) -> Result:
    """List a folder, with sizes and each file's main definitions.

    Args:
        path: a folder
        limit: how many entries

    Example: waypost ls src
    """
    from waypost.code.folders import entries
    from waypost.code.paths import locate

    folder = locate(call.project, call.cwd, path)
    return _ask(call, lambda index: entries(index, folder, limit))


@operation(callers=ANYONE)
def index(call: Call, *, skipped: bool = False, rebuild: bool = False) -> Result:
    """Bring the code index and the memories' vectors up to date, and say what is left out.

    Every query does this by itself, so it is only needed to pay for the first build in advance.

    Args:
        skipped: list the files that are left out, and why
        rebuild: start again from nothing

    Example: waypost index --skipped
    """
    from waypost.code.index.report import report
    from waypost.memory.warm import make_vectors

    found = report(call.project, call.progress, list_skipped=skipped, rebuild=rebuild)
    found.warnings = list(filter(None, [make_vectors(call.project, float("inf"), call.progress, retry=True)]))
    return found


@operation(callers=ANYONE)
def benchmark(call: Call, term: Words = "") -> Result:
    """Time search, refs and grep beside ripgrep or git grep, in this repository.

    Args:
        term: what to look for; by default, a name that the code defines

    Example: waypost benchmark total
    """
    from waypost.code.comparison import compare

    return compare(call.project, term, call.progress, hits=_HITS, uses=_USES)


def _ask(call: Call, question: Callable[[Index], Result]) -> Result:
    from waypost.code.index.access import ask

    return ask(call.project, question, call.progress)
