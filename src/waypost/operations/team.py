"""A login to the team server, and what an admin does there."""

from __future__ import annotations

from waypost.base.result import Result
from waypost.operations.spec import ANYONE, PERSON, Call, operation


@operation(callers=ANYONE, read_only=True, reaches_out=True)
def status(call: Call) -> Result:
    """Show the team server, and who this clone is logged in as.

    Example: waypost team status
    """
    from waypost.base.logins import team_server
    from waypost.team.login import identity_at

    return identity_at(team_server(call.project))


@operation(callers=PERSON, reaches_out=True)
def logout(call: Call) -> Result:
    """Revoke this machine's key to the team server, and drop what was synced and not adopted.

    Example: waypost logout
    """
    from waypost.team.login import log_out

    return log_out(call.project)


@operation(callers=PERSON, reaches_out=True)
def approve(call: Call, code: str, *, role: str = "member", name: str | None = None) -> Result:
    """As an admin, let in the teammate whose `waypost login` shows this code.

    Args:
        code: the code
        role: reader, member or admin (default member)
        name: the holder's name, in place of the one that they gave

    Example: waypost team approve BCDF-GHJK --role reader
    """
    from waypost.team.administering import Admin

    return Admin(call.project).approve(code, role, name or "")


@operation(callers=PERSON, reaches_out=True)
def add_key(call: Call, name: str, *, role: str = "member") -> Result:
    """As an admin, make a key for CI, a hosted agent or a teammate. It is shown once.

    Args:
        name: who will hold it
        role: reader, member or admin (default member)

    Example: waypost team add-key ci --role reader
    """
    from waypost.team.administering import Admin

    return Admin(call.project).add_key(name, role)


@operation(callers=PERSON, read_only=True, reaches_out=True)
def keys(call: Call) -> Result:
    """As an admin, list the project's keys.

    Example: waypost team keys
    """
    from waypost.team.administering import Admin

    return Admin(call.project).keys()


@operation(callers=PERSON, reaches_out=True)
def revoke(call: Call, key: str) -> Result:
    """As an admin, revoke one key, or all that someone holds.

    Args:
        key: a key's id, or a holder's name

    Example: waypost team revoke ci
    """
    from waypost.team.administering import Admin

    return Admin(call.project).revoke(key)


@operation(callers=PERSON, read_only=True, reaches_out=True)
def log(call: Call, *, limit: int = 50) -> Result:
    """As an admin, read the audit log, the latest first.

    Args:
        limit: how many entries

    Example: waypost team log --limit 200
    """
    from waypost.team.administering import Admin

    return Admin(call.project).log(limit)
