"""The docs of the libraries that the project uses."""

from __future__ import annotations

from waypost.base.result import Result
from waypost.operations.spec import ANYONE, Call, Words, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


@operation(callers=ANYONE, read_only=True)
def get(call: Call, name: str, query: Words = "", *, branch: str = "", budget: int = 4000) -> Result:
    """Show a library's real signatures and docs, at the version that this project uses.

    Ask before you use an API.

    Args:
        name: a dependency, or npm:NAME@V or pypi:NAME==V
        query: a name or keywords; a first word may be the branch
        branch: api, types, examples, config, install, readme, faq, testing, changelog or meta
        budget: how many characters

    Example: waypost docs get requests api Session.request
    """
    from waypost.base.errors import unknown
    from waypost.library import answering
    from waypost.library.entry import BRANCHES

    first, _, rest = query.strip().partition(" ")
    if not branch and first.lower() in BRANCHES and first != first.title():  # `Config` is a class
        branch, query = first, rest
    if branch and branch.lower() not in BRANCHES:
        raise unknown("branch", branch, BRANCHES)
    return answering.get(
        call.project,
        name,
        branch.lower(),
        query.strip(),
        _here(call),
        max(budget, 600),
        is_person=call.caller.is_person,
    )


@operation(callers=ANYONE, reaches_out=True)
def add(call: Call, source: str, *, name: str = "") -> Result:
    """Distil the docs of a package, a folder or a URL.

    Only a person may add a URL, or a folder outside the project.

    Args:
        source: npm:NAME[@V], pypi:NAME[==V], a folder, or a URL such as that of an llms.txt
        name: what to call a folder or a URL; by default, the folder's name or the host

    Example: waypost docs add pypi:httpx==0.28.1
    """
    from waypost.library import keeping

    return keeping.add(call.project, source.strip(), name, call.cwd, is_person=call.caller.is_person)


@operation(callers=ANYONE, reaches_out=True)
def sync(call: Call) -> Result:
    """Distil the docs of every direct dependency, at the version in the lock file.

    Example: waypost docs sync
    """
    from waypost.library import keeping

    return keeping.sync(call.project, call.progress, is_person=call.caller.is_person)


@operation(callers=ANYONE, reaches_out=True)
def refresh(call: Call, name: Sequence[str] = ()) -> Result:
    """Read folders, URLs and unpinned packages again, and distil those that changed.

    Args:
        name: only this one, even if it is pinned

    Example: waypost docs refresh
    """
    from waypost.library import keeping

    return keeping.refresh(call.project, name, _here(call), call.progress, is_person=call.caller.is_person)


@operation(callers=ANYONE, read_only=True)
def list_(call: Call) -> Result:
    """List the distilled docs, and the dependencies that have none yet.

    Example: waypost docs list
    """
    from waypost.library import keeping

    return keeping.listing(call.project)


def _here(call: Call) -> str:
    return call.project.relative(call.cwd) or "."
