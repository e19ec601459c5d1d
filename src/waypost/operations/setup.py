"""Setting a project up, checking it, and taking Waypost out again."""

from __future__ import annotations

from waypost.base.errors import Refused
from waypost.base.result import Result
from waypost.operations.agents import refuse_home_to_agents
from waypost.operations.spec import ANYONE, PERSON, Call, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


@operation(callers=ANYONE, checks_config=False, reaches_out=True)
def init(
    call: Call,
    *,
    agent: Sequence[str] = (),
    bare: bool = False,
    uvx: str | None = None,
    user: bool = False,
    dry_run: bool = False,
) -> Result:
    """Connect this project's coding agents to Waypost.

    Adds hooks, an MCP entry and a short context block for each client.

    Args:
        agent: a client, from `agents list`; by default, each one found on this machine
        bare: create .waypost/ and nothing else
        uvx: launch through `uvx --from` this git or wheel URL, so that teammates need not install Waypost
        user: also write the files in your home folder
        dry_run: list the changes without making them

    Example: waypost init --agent claude --agent codex
    """
    from waypost.agents import install

    if bare and (agent or uvx):
        raise Refused("--bare connects no client. Give either --bare, or --agent and --uvx.")
    if uvx and not call.caller.is_person:
        raise Refused(
            "only a person may choose where hooks fetch Waypost from. Ask the user to run this at a terminal."
        )
    refuse_home_to_agents(call, user)
    names = [] if bare else list(agent) or None
    return install.init(call.project_or_here(), names, uvx, user=user, skills=False, dry_run=dry_run)


@operation(callers=ANYONE)
def config_(
    call: Call, key: str | None = None, value: str | None = None, *, detect: bool = False, ollama: bool = False
) -> Result:
    """Show the settings, change one, or detect the stack again.

    Args:
        key: one setting, such as journal.retention_days
        value: its new value; commas separate the items of a list
        detect: read the manifests again and update the stack, commands and port
        ollama: choose a model for `mine --model` from the Ollama on this machine; KEY may name it

    Example: waypost config journal.retention_days 7
    """
    from waypost.agents import settings

    if (detect or ollama or value is not None) and not call.caller.is_person:
        raise Refused("only a person may change settings. Ask the user to run this at a terminal.")
    if ollama:
        return settings.choose_ollama(call.project, key or "")
    return settings.redetect(call.project) if detect else settings.show_or_set(call.project, key, value)


@operation(callers=ANYONE, read_only=True, checks_config=False, reaches_out=True)
def doctor(call: Call) -> Result:
    """Check that each client's hooks are installed, trusted and firing.

    Example: waypost doctor
    """
    from waypost.agents.doctor import examine

    return examine(call.project)


@operation(callers=PERSON, checks_config=False)
def uninstall(call: Call, *, user: bool = False, dry_run: bool = False) -> Result:
    """Disconnect every client. Memory, pages and settings stay.

    Args:
        user: also from the files in your home folder
        dry_run: list the changes without making them

    Example: waypost uninstall --yes
    """
    from waypost.agents import install

    return install.uninstall(call.project, user=user, dry_run=dry_run)


@operation(callers=ANYONE, read_only=True, checks_config=False, reaches_out=True)
def demo(call: Call) -> Result:
    """Play a cut-off session in a scratch repository, and show the handoff.

    Example: waypost demo
    """
    from waypost.agents.demo import play

    return play()
