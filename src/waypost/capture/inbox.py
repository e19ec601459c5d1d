"""`mine inbox`: documents that someone chose to hand over."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Iterator
from hashlib import file_digest

from waypost.base.budget import counted
from waypost.base.errors import Refused
from waypost.base.files import write_in_project
from waypost.base.project import FOLDER
from waypost.capture.candidate import Candidate
from waypost.capture.documents import LARGEST_FILE, LONGEST_TEXT, Cited, cited_text, read_document
from waypost.capture.funnel import Mined
from waypost.capture.ledger import Ledger
from waypost.capture.prose import claims_in
from waypost.memory.mentions import Names

MINER = "inbox"
INBOX = f"{FOLDER}/inbox"
_PASTED = "pasted "


def read_inbox(ledger: Ledger, progress: Callable[[int, int], None]) -> Mined:
    """A file that cannot be read is named, and tried again next time."""
    project, names, read, mined = ledger.project, Names(ledger.project), ledger.versions(MINER), Mined([])
    folder = project.confine(INBOX)
    if not os.path.lexists(os.path.join(folder, ".gitignore")):  # documents often hold what should not be committed
        write_in_project(project, f"{INBOX}/.gitignore", "*\n")
    # Word keeps a lock file that starts with ~ beside an open document.
    files = sorted(
        os.path.relpath(os.path.join(inside, name), folder).replace(os.sep, "/")
        for inside, _, found in os.walk(folder)
        for name in found
        if not name.startswith((".", "~$"))
    )
    changed = 0
    for done, name in enumerate(files, 1):
        try:
            path = project.confine(f"{INBOX}/{name}")
            if read.get(name) != (version := _version_of(path, name)):
                cited, warnings = read_document(path, name)
                ledger.take(MINER, name, version, _candidates(name, cited, names))
                mined.warnings += warnings
                changed += 1
        except (Refused, OSError) as error:
            mined.problems.append(str(error))
        progress(done, len(files))
    ledger.keep_only(MINER, [*files, *(each for each in read if each.startswith(_PASTED))])
    mined.warnings += [f"{INBOX}/ is empty. Put Markdown, text, PDF or DOCX files there"] * (not files)
    mined.read = counted(changed, "new or changed document")
    return mined


def read_pasted(ledger: Ledger, text: str) -> tuple[Mined, list[str]]:
    if not text.strip() or len(text) > LONGEST_TEXT:
        raise Refused(f"give a text of 1 to {LONGEST_TEXT:,} characters.")
    if text.startswith("%PDF-"):
        raise Refused(f"that is a PDF. Put it in {INBOX}/, and run `waypost mine inbox`.")
    origin = f"{_PASTED}{time.time_ns()}"
    ledger.take(MINER, origin, "", _candidates("pasted text", cited_text(text), Names(ledger.project)))
    return Mined([], read="the text"), [origin]


def _version_of(path: str, name: str) -> str:
    if not os.path.isfile(path):
        raise Refused(f"{name}: not a plain file.")
    if os.path.getsize(path) > LARGEST_FILE:
        return "too large"
    with open(path, "rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _candidates(name: str, cited: Iterable[Cited], names: Names) -> Iterator[Candidate]:
    for place, paragraph in cited:
        for candidate in claims_in(paragraph, f"{name}, {place}", names):
            candidate.pinned = True
            candidate.merits.append((0.05, "someone chose the document"))
            yield candidate
