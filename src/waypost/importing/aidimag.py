"""`.aidimag/`: memories and proposals in SQLite, and the critical areas."""

from __future__ import annotations

import json
from collections import defaultdict
from typing import Any

from waypost.base.budget import counted
from waypost.base.errors import Refused
from waypost.base.redact import printable, redact, sanitize
from waypost.importing.aidimag_evidence import evidence_from
from waypost.importing.claims import claim_from, scopes_from, stamp_of
from waypost.importing.pages import add_page
from waypost.importing.piece import Piece, hashed
from waypost.importing.snapshot import Row, tables_of
from waypost.importing.store import Store, listed, shaped, shown
from waypost.memory.claim import LONGEST_CLAIM, Claim

_KNOWN_SCHEMA = 13
_TABLES = ("meta", "memories", "memory_scopes", "evidence", "proposals", "memory_links", "scratchpad")
_REASONS = {
    "config.json machine-id": "These are the other tool's settings. See `waypost config`.",
    "knowledge": "The claims drawn from these documents are in the store. `waypost mine inbox` reads documents.",
    "coverage": "It is a report that can be made again.",
    "critical-areas.*": "AI Dimag reads only the first of its kind.",
}
_UNMAPPED = {
    "memory_links": ("link", "`waypost memory related` finds what is related by itself."),
    "scratchpad": ("scratch note", "AI Dimag keeps them for a day or so."),
}
_TODO = "TODO_CONTEXT"


def read(store: Store) -> None:
    if path := store.find("memory.db"):
        with store.reading(path):
            _database(store, path)
    if path := next(filter(None, (store.find(f"critical-areas.{each}") for each in ("json", "yml", "yaml"))), ""):
        with store.reading(path):
            for number, area in enumerate(listed(store.mapping(path), "areas", dict), 1):
                with store.reading(f"{path}#{number}"):
                    _critical_area(store, f"{path}#{number}", area)
    store.report_the_rest(_REASONS)


def _database(store: Store, path: str) -> None:
    tables = tables_of(store, path, _TABLES)
    if "memories" not in tables:
        raise Refused("it has no table of memories, so it is not AI Dimag's store.")
    rows = defaultdict(list, {name: [defaultdict(str, row) for row in table] for name, table in tables.items()})
    schema = next((row["value"] for row in rows["meta"] if row["key"] == "schema_version"), "")
    if schema.isdecimal() and float(schema) > _KNOWN_SCHEMA:
        store.leave(f"{path}#meta", f"Its schema is {schema}. What was added after {_KNOWN_SCHEMA} is not read.")
    details: dict[tuple[str, str], list[Any]] = defaultdict(list)
    for row in rows["memory_scopes"]:
        details[row["memory_id"], row["scope_type"]].append(row["value"])
    for row in rows["evidence"]:
        details[row["memory_id"], "evidence"].append((row["type"], row["payload"]))
    todo = []
    for row in rows["memories"]:
        source = f"{path}#{row['id'][:8]}"
        paths, symbols, evidence = (details[row["id"], each] for each in ("path", "symbol", "evidence"))
        with store.reading(source):
            if row["kind"] != _TODO:
                _memory(store, source, row, paths, symbols, evidence)
            elif row["status"] == "REFUTED":
                store.leave(source, "It is a to-do that was retired.")
            else:
                todo.append(f"- {' '.join(_text(row, symbols).split())}" + f" ({', '.join(paths)})" * bool(paths))
    for row in rows["proposals"]:
        with store.reading(source := f"{path}#{row['id'][:8]}"):
            _proposal(store, source, row)
    for table, (noun, reason) in _UNMAPPED.items():
        if rows[table]:
            store.leave(f"{path}#{table}", f"{counted(len(rows[table]), noun)}. {reason}")
    if todo:
        add_page(store, f"{path}#todo", "todo", redact(printable("\n".join(["# To do", "", *todo]))))


def _memory(store: Store, source: str, row: Row, paths: list[str], symbols: list[str], evidence: list[Any]) -> None:
    piece = Piece("memory", source, _key(row["id"]), is_doubted=row["status"] == "STALE")
    # A status is worked out here and never stored, so only the text can warn an agent that is told this memory.
    text = redact(printable(_text(row, symbols))) + "\n(AI Dimag found this stale.)" * piece.is_doubted
    if len(text) > LONGEST_CLAIM and row["status"] != "REFUTED":
        notes = [f"A memory holds {LONGEST_CLAIM:,} characters, so it is a page, and has no evidence."]
        return add_page(store, source, f"{_kind(row)}-{piece.key}", text, scopes_from(store, paths, notes), notes)
    claim = _claim(store, piece, row, text, paths, evidence)
    claim.author = "person" if row["created_by"].startswith("human") else shown(row["created_by"]) or claim.author
    claim.pinned = row["pinned"] == "1"
    if row["status"] == "REFUTED":
        claim.refuted = f"replaced by {_key(row['superseded_by'])}" if row["superseded_by"] else "refuted in AI Dimag"
    elif claim.kind == "guardrail":
        piece.notes.append("Waypost does not match a rule by its words, so it advises until it is given a pattern.")
    piece.notes += ["It was stale there, so it stays unverified until it is checked or confirmed."] * piece.is_doubted
    piece.version = hashed(claim.gist, claim.pinned, claim.refuted)  # not the date that each `dim verify` moves
    claim.confirmed = stamp_of(row["verified_at"])
    return store.add(piece)


def _proposal(store: Store, source: str, row: Row) -> None:
    if row["status"] != "PENDING":
        return store.leave(source, f"This proposal was already {row['status'].lower()} there.")
    piece = Piece("proposal", source, _key(row["id"]), rationale=sanitize(row["rationale"], 500))
    paths, symbols = (listed(_decoded(row, key), key, str) for key in ("paths", "symbols"))
    entries = listed(_decoded(row, "evidence"), "evidence", dict)
    evidence = [(shaped(each, "type", ""), shaped(each, "payload", "")) for each in entries]
    evidence += [("TICKET_REF", row["ticket_ref"])] * bool(row["ticket_ref"])
    piece.notes += ["Waypost has no to-do kind, so it is proposed as a gotcha."] * (row["kind"] == _TODO)
    claim = _claim(store, piece, row, _text(row, symbols), paths, evidence)
    claim.source = shown(f"{source} {row['source']} {row['source_ref']}")
    return store.add(piece)


def _claim(store: Store, piece: Piece, row: Row, text: str, paths: list[str], evidence: list[Any]) -> Claim:
    level = row["guardrail_level"] * (_kind(row) == "guardrail")
    claim = claim_from(store, piece, text, _kind(row), paths, level)
    claim.created = stamp_of(row["created_at"]) or claim.created
    claim.evidence = evidence_from(piece, evidence)
    return claim


def _critical_area(store: Store, source: str, area: dict[str, Any]) -> None:
    paths, owners, tests = (listed(area, key, str) for key in ("paths", "owners", "requiredTests"))
    if not paths:
        return store.leave(source, "It names no path.")
    text = f"{shaped(area, 'label', paths[0])} is a critical area: ask {' or '.join(owners) or 'a person'} first."
    text += f" These tests must pass: {', '.join(tests)}." * bool(tests)
    piece = Piece("memory", source, hashed("critical area", sorted(paths)))
    claim = claim_from(store, piece, text, "guardrail", [each.lstrip("/") for each in paths], "ask-first")
    claim.evidence = [{"protect": "all"}] * shaped(area, "block", True)
    piece.version = hashed(claim.gist)
    piece.notes += ["`waypost allow` takes the place of its approval token."] * ("approvalToken" in area)
    return store.add(piece)


def _text(row: Row, symbols: list[str]) -> str:
    """Conditions and symbols have no field here. In the text, they are searched, and a symbol is anchored."""
    text, conditions = row["claim"].strip(), listed(_decoded(row, "applies_when"), "applies_when", str)
    unnamed = [f"`{each}`" for each in symbols if each not in text]
    text += f"\nApplies when: {', '.join(conditions)}." * bool(conditions)
    return text + f"\nConcerns {', '.join(unnamed)}." * bool(unnamed and row["claim"].strip())


def _decoded(row: Row, key: str) -> dict[str, Any]:
    try:
        return {key: json.loads(row[key] or "[]")}
    except (ValueError, RecursionError):
        raise Refused(f"its '{key}' is not JSON.") from None


def _kind(row: Row) -> str:
    return {"SKILL": "procedure", _TODO: "gotcha"}.get(row["kind"], row["kind"].lower())


def _key(their_id: str) -> str:
    return hashed("aidimag", their_id)
