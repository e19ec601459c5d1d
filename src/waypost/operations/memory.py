"""Keeping and finding what the team knows."""

from __future__ import annotations

from waypost.base import config
from waypost.base.errors import Refused
from waypost.base.result import Listing, Result
from waypost.operations.spec import ANYONE, Call, FileText, Words, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


@operation(callers=ANYONE)
def remember(
    call: Call,
    text: Words = "",
    *,
    kind: str = "",
    path: Sequence[str] = (),
    level: str = "",
    present: Sequence[str] = (),
    absent: Sequence[str] = (),
    regex: Sequence[str] = (),
    shell: Sequence[str] = (),
    protect: bool = False,
    protect_existing: bool = False,
    requires: Sequence[str] = (),
    check: Sequence[str] = (),
    test: Sequence[str] = (),
    command: str = "",
    expect: str = "",
    commit: str = "",
    ticket: str = "",
    attest: bool = False,
    from_: FileText | None = None,
) -> Result:
    """Keep a claim as a file in git. From an agent, it waits for review.

    It finds the statements that the claim rests on by itself, so evidence is seldom needed.

    Args:
        text: one claim, in a sentence or two
        kind: decision, convention (the default), gotcha, failed-approach, invariant, architecture, guardrail, procedure
        path: a file, folder or glob that it applies to
        level: for a guardrail: never, ask-first or always
        present: code that must be in the paths; $NAME and $$$ stand for any code
        absent: code that must not be
        regex: for a guardrail, what no new line may match
        shell: for a guardrail, the shape of a command, such as "git push --force"
        protect: for a guardrail, the paths may not be touched
        protect_existing: the same, but new files may be added
        requires: for a guardrail, a path or glob that must change whenever the paths do
        check: a quick shell command that must succeed
        test: a slow one, which only `verify --deep` runs
        command: a slow one whose output must hold --expect
        expect: that text
        commit: the commit that shows it
        ticket: a link to where it was discussed
        attest: you vouch for it, for a few weeks
        from_: many claims, as JSON lines of {"text", "kind", "paths"}

    Example: waypost remember "Uploads retry 3 times" --path src/upload.py
    """
    from waypost.memory import intake

    given = {"present": present, "absent": absent, "check": check, "test": test}
    watched = {
        "regex": regex,
        "shell": shell,
        "requires": requires,
        "protect": ["all"] * protect + ["existing"] * protect_existing,
    }
    if any(watched.values()):
        level = level or ("always" if requires else "never")
    if (protect or protect_existing or requires) and not path:
        raise Refused("--protect and --requires need a --path to watch.")
    entries = [{name: value} for name, values in (given | watched).items() for value in values]
    entries += [{name: value} for name, value in (("commit", commit), ("ticket", ticket)) if value]
    entries += [{name: value for name, value in (("command", command), ("expect", expect)) if value}] * bool(
        command or expect
    )
    if from_ is None:
        claim = intake.one_claim(call.project, call.caller, call.cwd, text, kind, path, level)
        claim.evidence = intake.evidence_from(call.project, call.caller, entries, attest=attest)
        return changed(call, intake.keep(call.project, call.caller, [claim])[0])
    if text or kind or path or level or entries or attest:
        raise Refused("--from takes everything from the file. Give either a claim or --from.")
    claims = intake.claims_from(call.project, call.caller, from_)
    return changed(call, Listing(intake.keep(call.project, call.caller, claims)))


@operation(callers=ANYONE)
def propose(call: Call, text: Words, *, kind: str = "", path: Sequence[str] = ()) -> Result:
    """Suggest a lasting fact about this project, for a person to review.

    Propose only what the code does not show, such as a reason, a trap or a failed approach.

    Args:
        text: one claim, in a sentence or two
        kind: decision, convention (the default), gotcha, failed-approach, invariant, architecture, guardrail, procedure
        path: a file, folder or glob that it applies to

    Example: waypost propose "The sandbox API drops every tenth request" --kind gotcha
    """
    from waypost.memory import intake

    claim = intake.one_claim(call.project, call.caller, call.cwd, text, kind, path, "")
    return intake.propose(call.project, [claim])[0]


@operation(callers=ANYONE, read_only=True)
def recall(call: Call, query: Words = "", *, path: str | None = None, limit: int = 5) -> Result:
    """Find what the team knows about a topic or a file.

    Args:
        query: keywords or a question; other words for the same thing work too
        path: only what applies to this file or folder
        limit: how many memories

    Example: waypost recall retry policy --path src/billing
    """
    from waypost.journal.summaries import summaries_with
    from waypost.memory.recall import recalled

    return recalled(call.project, call.cwd, query, path, limit, lambda words: summaries_with(call.project, words))


@operation(callers=ANYONE)
def verify(
    call: Call, id: Sequence[str] = (), *, deep: bool = False, force: bool = False, quiet: bool = False
) -> Result:
    """Check every memory against the code, and say what changed.

    Args:
        id: only these memories
        deep: also run tests and commands with an expected output
        force: run commands again though no file has changed
        quiet: one line if anything is in doubt, and little patience with commands, as in a git hook

    Example: waypost verify --deep
    """
    from waypost.memory.verification import verify

    return verify(call.project, id, deep=deep, force=force, quiet=quiet)


@operation(callers=ANYONE)
def context(call: Call, *, check: bool = False, auto: bool = False, budget: int = 0) -> Result:
    """Write accepted memory into AGENTS.md and the other files that agents read.

    Args:
        check: write nothing, and exit with 1 if a file is out of date
        auto: from now on, do it whenever a person changes memory
        budget: how many characters, in place of the setting context.budget

    Example: waypost context --check
    """
    from waypost.agents.context import render_context

    if auto and (check or not call.caller.is_person):
        raise Refused("--auto changes a setting, so it needs a person, and cannot go with --check.")
    if auto:
        config.save(call.project, {"context.auto": True} | ({"context.budget": budget} if budget else {}))
    return render_context(call.project, budget, check=check)


@operation(callers=ANYONE)
def scratch(call: Call, text: Words = "", *, hours: float = 24.0, clear: bool = False) -> Result:
    """Keep a note that expires and never leaves this clone, or list them.

    Args:
        text: the note
        hours: how long it lasts
        clear: delete them all

    Example: waypost scratch "staging is down until noon" --hours 4
    """
    from waypost.memory.scratch import Notes, add_note, notes

    found = notes(call.project, clear=clear)
    return add_note(call.project, call.caller.client, text, hours) if text.strip() else Notes(found)


def changed(call: Call, result: Result) -> Result:
    """What follows a change to memory."""
    if call.caller.is_person and config.load(call.project)["context.auto"]:
        from waypost.agents.context import render_context

        render_context(call.project, 0, check=False)
    return result
