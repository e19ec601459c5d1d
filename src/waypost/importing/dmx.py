"""`.dmx/`: the memory bank, jobs, skills and loops."""

from __future__ import annotations

from waypost.importing.claims import scopes_from
from waypost.importing.dmx_jobs import JOB_FILES, read_job
from waypost.importing.dmx_loops import read_loops
from waypost.importing.dmx_skills import read_skills
from waypost.importing.pages import add_page
from waypost.importing.store import Store, listed, shaped, stem

_PAGES = {
    "projectbrief": "project",
    "productcontext": "product",
    "systempatterns": "architecture",
    "techcontext": "stack",
}
_REASONS = {
    "config.md": "These are the other tool's settings. See `waypost config`.",
    "jobs/*/validation-report.json": "It is an earlier verdict; Waypost's validators give their own.",
    "jobs/*.json": "It is the state of a run. Approvals do not carry over: a person gives them again.",
    "releases": "These are release notes, which can stay where they are.",
    "shared-sources.* vendor .cache": "It comes from a shared repository. Copy what you use into .dmx/ to import it.",
    "skills/*": "Only a skill's text is imported. Copy this beside it if the skill needs it.",
}


def read(store: Store) -> None:
    _memory_bank(store, store.folder, "", [])
    loops_with_more: dict[str, str] = {}
    for folder in store.entries(store.find("components")):
        if path := store.find("component.yaml", folder):
            with store.reading(path):
                fields = store.mapping(path)
                loops_with_more |= dict.fromkeys(shaped(fields, "validators", {}), path)
                _memory_bank(store, folder, f"{stem(folder)}-", scopes_from(store, listed(fields, "paths", str), []))
                store.leave(path, "Its paths are on its pages. Put its tests and validators in a loop, with `run:`.")
    for folder in [store.folder, *store.entries(store.find("jobs"))]:  # up to dmx 0.5, the one job was at the top
        read_job(store, folder)
    read_loops(store, read_skills(store), loops_with_more)
    store.report_the_rest(_REASONS)


def _memory_bank(store: Store, folder: str, prefix: str, paths: list[str]) -> None:
    for path in store.entries(folder, ".md"):
        name = stem(path).lower()
        if f"{name}.md" not in ("config.md", *JOB_FILES):
            with store.reading(path):
                add_page(store, path, prefix + _PAGES.get(name, name), store.text(path), paths)
