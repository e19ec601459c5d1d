"""Turning one file into what the index keeps. This is what the worker processes run."""

from __future__ import annotations

import json
import marshal
from functools import lru_cache
from itertools import pairwise

from waypost.base.record import Record
from waypost.code.definitions import VALUES, Definition, owners_by_line
from waypost.code.index.fulltext import STANDINGS
from waypost.code.index.terms import Vocabulary, all_folded, identifiers, stems, unsplit_stems, words_only
from waypost.code.outline import outline
from waypost.code.roles import role_of
from waypost.code.sources import read_source

_LONGEST_CHUNK = 60
_SHORTEST_GAP = 4
_vocabulary = Vocabulary()


class Digest(Record):
    version: int
    skipped: str = ""
    lines: int = 0
    outline: bytes = b""
    file: str = ""
    """The file as one JSON document, and below, one for each chunk."""
    chunks: list[str] = []


def digest(root: str, entry: tuple[int, str]) -> Digest:
    number, path = entry
    source = read_source(root, path)
    if source.skipped:
        return Digest(source.version, source.skipped)
    lines = source.text.removesuffix("\n").split("\n")
    definitions = outline(path, source.text)
    role = role_of(path)
    about = {"file": number, "role": role, "standing": STANDINGS[role]}
    words = words_only(source.text)
    tokens = set(words.split())
    _vocabulary.learn(tokens)
    folder, _, name = path.rpartition("/")
    title = name.rpartition(".")[0] or name
    whole = {
        "identifiers": identifiers(b" ".join(tokens)),
        "words": " ".join(map(_vocabulary.__getitem__, tokens)),
        "folder": _both_ways(folder),
        "title": _both_ways(title),
    }
    chunks = [json.dumps(about | chunk) for chunk in _chunks(lines, words.split(b"\n"), definitions)]
    rows = marshal.dumps([each.as_row() for each in definitions])
    return Digest(source.version, "", len(lines) if source.text else 0, rows, json.dumps(about | whole), chunks)


def _chunks(lines: list[str], words: list[bytes], definitions: list[Definition]) -> list[dict[str, str]]:
    blocks = [each for each in definitions if each.kind not in VALUES or each.last - each.line > _SHORTEST_GAP]
    owners = owners_by_line(blocks, len(lines))
    chunks = []
    waiting = sorted(definitions, key=lambda each: -each.line)
    for first, after in pairwise(_boundaries(blocks, len(lines))):
        defined = []
        while waiting and waiting[-1].line < after:
            defined.append(waiting.pop())
        owner = owners[first]
        chunk = {
            "body": _vocabulary.stems_of(b" ".join(words[first - 1 : after - 1])),
            "place": f"{first} {after} {owner.signature(lines) if owner else ''}",
        }
        if owner:
            chunk["name"] = _both_ways(owner.name)
            chunk["body"] += f" {_both_ways(owner.owner)}"
        if defined:
            chunk["blocks"] = " ".join(all_folded([each.name for each in defined if each.kind not in VALUES]))
            chunk["values"] = " ".join(all_folded([each.name for each in defined if each.kind in VALUES]))
        chunks.append(chunk)
    return chunks


def _boundaries(blocks: list[Definition], line_count: int) -> list[int]:
    """The first line of each chunk, and the line after the last. A chunk is a definition, or what lies between."""
    starts = {1, line_count + 1, *(each.first for each in blocks)}
    # Closing braces and blank lines stay with the definition before them.
    ends = {each.last + 1 for each in blocks if each.last < line_count}
    starts |= {end for end in ends if starts.isdisjoint(range(end, end + _SHORTEST_GAP))}
    boundaries = []
    for first, after in pairwise(sorted(starts)):
        pieces = -(-(after - first) // _LONGEST_CHUNK)
        boundaries += [first + (after - first) * piece // pieces for piece in range(pieces)]
    return [*boundaries, line_count + 1]


@lru_cache(maxsize=4096)
def _both_ways(name: str) -> str:
    return " ".join(dict.fromkeys(stems(name) if name.islower() else stems(name) + unsplit_stems(name)))
