"""`check`: guardrails, secrets and memories in doubt, for what is about to be committed or merged."""

from __future__ import annotations

from waypost.base.budget import one_line
from waypost.base.errors import Refused
from waypost.base.git import git
from waypost.base.project import FOLDER, Project
from waypost.guard.breaches import breaches
from waypost.guard.diffs import Diff, blobs
from waypost.guard.findings import CRITICAL, IMPORTANT, NOTE, Finding
from waypost.guard.lessons import propose_gotcha
from waypost.guard.rules import Rule, rules_in
from waypost.guard.secrets import new_secrets
from waypost.memory.claim import Claim, parse_claim
from waypost.memory.library import Library
from waypost.memory.tree import STAGED
from waypost.memory.verdict import DOUBTFUL

_SEVERITIES = (CRITICAL, IMPORTANT, NOTE)


def findings_in(project: Project, diff: Diff) -> tuple[list[Finding], list[str]]:
    """The findings, the worst first, and warnings."""
    library = Library(project, revision=diff.new)
    for warning in library.warnings():
        if warning.startswith(f"{FOLDER}/memory/guardrail/"):
            raise Refused(f"a guardrail cannot be read, so nothing passes: {warning}")
    findings = [each.as_finding() for each in breaches(_rules(project, library, diff), diff.changes, is_whole=True)]
    secrets = new_secrets(project, diff.changes)
    if secrets and diff.new == STAGED:
        propose_gotcha(project, secrets)
    findings += secrets + _doubts(project, library, diff) + _changed_guardrails(diff)
    unread = [f"{path} is too large to look into" for path in diff.unread]
    return sorted(
        findings, key=lambda each: (_SEVERITIES.index(each.severity), each.path, each.line)
    ), library.warnings() + unread


def _rules(project: Project, library: Library, diff: Diff) -> list[Rule]:
    """Those of the working tree and of the base, so that a change cannot lift a rule and break it at once.

    Before a commit the staged ones stand in for the base's, so a person can retire a rule in the same commit.
    """
    revision = STAGED if diff.new == STAGED else diff.old
    # Searching every stored memory is slow, and tells nothing new unless one was changed, deleted or replaced.
    against = ("diff", "--name-only", "--no-renames", "--diff-filter=a", *[revision] * (revision != STAGED))
    is_replaced = library.select("WHERE type = 'superseded' AND kind = 'guardrail' LIMIT 1")
    differs = revision and (is_replaced or git(project, *against, "--", f"{FOLDER}/memory"))
    stored = _claims_at(project, revision) if differs else []
    replaced = {claim.supersedes for claim in stored}
    current = [claim for claim, _ in library.select("WHERE type = 'claim' AND kind = 'guardrail'")]
    rules = rules_in([*current, *(claim for claim in stored if claim.id not in replaced)])
    return list({(rule.watch, rule.value, rule.level, *rule.paths): rule for rule in reversed(rules)}.values())


def _claims_at(project: Project, revision: str) -> list[Claim]:
    """Only those that may be guardrails, or may replace one."""
    searches = (("guardrail|^level|^supersedes", f"{FOLDER}/memory"), (".", f"{FOLDER}/memory/guardrail"))
    where = "--cached" if revision == STAGED else revision
    found = (git(project, "grep", "-lziE", "-e", words, where, "--", folder) for words, folder in searches if revision)
    names = [":" * (revision == STAGED) + name for each in found for name in each.split("\0")[:-1]]
    return [claim for name, text in blobs(project, names).items() for claim in _parsed(name.partition(":")[2], text)]


def _parsed(path: str, text: str) -> list[Claim]:
    try:
        return [parse_claim(text, path)] if path.lower().endswith(".md") else []
    except Refused:
        return []  # it was not enforced there either


def _doubts(project: Project, library: Library, diff: Diff) -> list[Finding]:
    paths = [path for each in diff.changes for path in (each.old_path, each.path) if path]
    stored = [each for each in library.at_rows(library.rows_covering(paths)).values() if each[0].kind != "guardrail"]
    doubts = [
        (claim, verdict)
        for claim, _ in stored
        if not claim.refuted and (verdict := library.judge.on_files(claim)).status in DOUBTFUL
    ]
    earlier = Library(project, thorough=False, revision=diff.old).judge if doubts and diff.old else None
    findings = []
    for claim, verdict in doubts:
        if earlier is None or earlier.on_files(claim).status not in DOUBTFUL:
            path, _, line = verdict.reason.rpartition(" at ")[2].rpartition(":")
            place = (
                (path, int(line))
                if line.isdecimal()
                else (next((each for each in claim.places if each in paths), paths[0]), 1)
            )
            findings.append(
                Finding(
                    *place,
                    claim.id,
                    IMPORTANT,
                    f'memory "{one_line(claim.text, 300)}" is now {verdict.status}: {verdict.reason}',
                )
            )
    return findings


def _changed_guardrails(diff: Diff) -> list[Finding]:
    """So that a reviewer does not miss it."""
    changed = (
        each for each in diff.changes if each.path.startswith(f"{FOLDER}/memory/guardrail/") and diff.new == "HEAD"
    )
    lifted = (each for each in changed if each.before is not None or "\nsupersedes:" in (each.after or ""))
    return [Finding(each.path, 1, "guardrail-changed", NOTE, "this changes or removes a guardrail") for each in lifted]
