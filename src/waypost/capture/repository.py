"""`mine repo`: reading the working tree."""

from __future__ import annotations

import os
from collections.abc import Callable
from zlib import crc32

from waypost.base.budget import counted
from waypost.base.git import about_files
from waypost.capture import comments
from waypost.capture.conventions import conventions_of
from waypost.capture.funnel import Mined
from waypost.capture.ledger import Ledger
from waypost.capture.rule_files import asserting_words, decision_in, is_decision_record, is_rule_file, rules_in
from waypost.code.roles import SOURCE, role_of
from waypost.code.sources import read_source
from waypost.memory.mentions import Names, dead_mentions

MINER = "repo"
_CONVENTIONS = "."


def read_repository(ledger: Ledger, progress: Callable[[int, int], None]) -> Mined:
    project, names, read = ledger.project, Names(ledger.project), ledger.versions(MINER)
    written = sorted(path for path in names.files if is_rule_file(path) or is_decision_record(path))
    # CLAUDE.md is often a link to AGENTS.md.
    documents = {
        path: read_source(project.root, path) for path in written if not os.path.islink(f"{project.root}/{path}")
    }
    mined = Mined(
        [], warnings=[f"{path} was not read: {each.skipped}" for path, each in documents.items() if each.skipped]
    )
    mined.outdated = dead_mentions(
        project, {path: asserting_words(each.text) for path, each in documents.items()}, names
    )
    search = ("grep", "--untracked", "-lIizF", *(f"-e{cue}" for cue in comments.CUES))
    code = [path for path in about_files(project, *search)() if path in names.files and role_of(path) == SOURCE]
    changed = 0
    for done, path in enumerate([*documents, *code], 1):
        progress(done, len(documents) + len(code))
        text = (documents.get(path) or read_source(project.root, path)).text
        outdated = {each.line for each in mined.outdated if each.path == path}
        version = f"{crc32(text.encode(errors='replace')):x} {sorted(outdated)}"
        if read.get(path) != version:
            changed += 1
            if path not in documents:
                ledger.take(MINER, path, version, comments.warnings_in(path, text))
            else:
                found = rules_in(path, text, names, outdated) if is_rule_file(path) else decision_in(path, text, names)
                ledger.take(MINER, path, version, found)
    ledger.take(MINER, _CONVENTIONS, "", conventions_of(project, names.files))
    ledger.keep_only(MINER, [*documents, *code, _CONVENTIONS])
    mined.read = f"the settings and {counted(changed, 'new or changed file')}"
    return mined
