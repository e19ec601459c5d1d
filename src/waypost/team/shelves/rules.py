"""A shelf's rules become ordinary guardrails and a page, so that every hook and check already knows them."""

from __future__ import annotations

import os
from hashlib import sha256

from waypost.base.files import remove, write_in_project
from waypost.base.project import FOLDER, Project
from waypost.memory.claim import Claim, parse_claim
from waypost.memory.curation import carry_out
from waypost.memory.library import Library
from waypost.memory.pages import SHELF_RULES
from waypost.memory.synced.editing import editing
from waypost.team.shelves.edition import GUARDRAILS, RULES

SOURCE = "shelf "


def guardrails_in(name: str, files: dict[str, str]) -> list[Claim]:
    """A rule keeps its id for as long as it is unchanged, and with it whatever the project has decided about it."""
    claims = []
    for path in (each for each in files if each.startswith(GUARDRAILS)):
        rule = parse_claim(files[path], f"{name}/{path}")
        key = sha256(f"{name} {rule.gist}".encode()).hexdigest()[:10]
        claims.append(
            Claim(key, rule.kind, rule.text, rule.paths, rule.level, "person", SOURCE + name, evidence=rule.evidence)
        )
    return claims


def own_rules(project: Project) -> dict[str, str]:
    """As a shelf has them: of a guardrail, only what holds in any repository. What a shelf or sync brought is out."""
    library = Library(project, synced=False)
    prose = next((page.text for page in library.pages() if page.name == "rules"), "")
    files = {RULES: f"{prose}\n"} if prose else {}
    for claim, _ in library.select("WHERE type = 'claim' AND kind = 'guardrail'"):
        if not (claim.refuted or claim.source.startswith(SOURCE)):
            evidence = [each for each in claim.evidence if not each.keys() & {"commit", "attested"}]
            rule = Claim(claim.id, claim.kind, claim.text, claim.paths, claim.level, evidence=evidence)
            files[f"{GUARDRAILS}{claim.id}.md"] = rule.to_markdown()
    return files


def put_in_force(project: Project, name: str, files: dict[str, str]) -> None:
    """In place of those that the shelf had before. The project that published a rule has it already."""
    files = dict(files.items() - own_rules(project).items())
    wanted = {claim.id: claim for claim in guardrails_in(name, files)}
    held = Library(project).select("WHERE type != 'broken' AND content ->> 'source' = ?", SOURCE + name)
    for key in wanted.keys() - {claim.id for claim, file in held if os.path.exists(project.confine(file))}:
        write_in_project(project, f"{FOLDER}/{wanted[key].file}", wanted[key].to_markdown())
    for claim, _ in held:
        if claim.id not in wanted and not claim.supersedes:  # one that the project has edited is its own
            carry_out(project, "forget", claim.id, "")
    _set_page(project, SHELF_RULES + name, files.get(RULES, ""))


def _set_page(project: Project, name: str, text: str) -> None:
    old = next((page for page in Library(project).pages() if page.name == name), None)
    if text or old:
        with editing(project, f"page/{name}", old.file if old else f"{FOLDER}/pages/{name}.md", is_new=not old) as file:
            if text:
                write_in_project(project, file, text)
            else:
                remove(project.confine(file))
