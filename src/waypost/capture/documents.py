"""The paragraphs of a Markdown, text, PDF or DOCX file, each with where to find it."""

from __future__ import annotations

import logging
import os
import re
import zipfile
from collections.abc import Iterator

from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE, read_text
from waypost.capture.paragraphs import Paragraph, paragraphs_in
from waypost.capture.rule_files import own_words

LARGEST_FILE, LONGEST_TEXT = 50 * MEGABYTE, 4_000_000
_MOST_PAGES, _MOST_UNPACKED, _MOST_MEMBERS = 1_000, 200 * MEGABYTE, 10_000
_OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"
_EXTRA = "it needs an extra. Run `pip install 'waypost[documents]'`."

Cited = tuple[str, Paragraph]


def read_document(path: str, name: str) -> tuple[list[Cited], list[str]]:
    """Also what the reader should know of it. Errors call it `name`."""
    ending = os.path.splitext(path)[1].lower()
    if os.path.getsize(path) > LARGEST_FILE:
        raise Refused(f"{name}: over the limit of {LARGEST_FILE // MEGABYTE} MB. Split it.")
    if ending in (".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ""):
        return list(cited_text(read_text(path, name, LONGEST_TEXT))), []
    if ending not in (".pdf", ".docx"):
        raise Refused(f"{name}: only Markdown, text, PDF and DOCX are read. Save it as one of those.")
    try:
        return _pdf(path, name) if ending == ".pdf" else (list(_docx(path)), [])
    except ImportError:
        raise Refused(f"{name}: {_EXTRA}") from None
    except Refused as error:
        raise Refused(f"{name}: {error}") from None
    except Exception as error:  # both libraries let all kinds through on a damaged file
        raise Refused(f"{name}: it is damaged, or is no {ending[1:].upper()} file ({type(error).__name__}).") from None


def cited_text(text: str) -> Iterator[Cited]:
    for each in paragraphs_in(own_words(text)):
        yield f'under "{each.heading[:80]}"' if each.heading else f"line {each.line}", each


def _pdf(path: str, name: str) -> tuple[list[Cited], list[str]]:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    reader = PdfReader(path)
    if reader.is_encrypted and not reader.decrypt(""):
        raise Refused("it is encrypted. Save a copy without the password.")
    if len(reader.pages) > _MOST_PAGES:
        raise Refused(f"it has over {_MOST_PAGES:,} pages. Split it.")
    blocks, blank = [], 0
    for number, page in enumerate(reader.pages, 1):
        text = page.extract_text()
        blank += not text.strip()
        blocks += [(number, each) for each in _unwrapped(text)]
    if blank == len(reader.pages):
        raise Refused("it has no text, so it is probably scanned. Run it through OCR first.")
    cited = [(f"page {number}", each) for number, each in _numbered(blocks)]
    return cited, [f"{name}: {blank:,} of its pages have no text, and may be scanned"] * bool(blank)


def _numbered(blocks: list[tuple[int, str]]) -> Iterator[tuple[int, Paragraph]]:
    """Each block is a line of Markdown with its number. Read together, a list keeps its lead across a page's end."""
    for each in paragraphs_in("\n\n".join(text for _, text in blocks)):
        yield blocks[each.line // 2][0], each


def _as_markdown(text: str, mark: str) -> str:
    return mark + re.sub(r"^(?:[\s#>|<]|`{3,}|~{3,})+", "", " ".join(text.split()))


def _unwrapped(page: str) -> list[str]:
    """A page has only lines. A short one ends its paragraph, and a bullet begins one."""
    lines = [line.strip() for line in page.split("\n")]
    width, paragraphs, goes_on = max(map(len, lines)), [""], False
    for line in lines:
        item = re.match(r"(?:[\u2022\u25cf\u25aa\uf0b7\x7f*\u2013-]|\d{1,2}[.)])\s+", line)
        if item or not (goes_on or line[:1].islower()):
            paragraphs.append(_as_markdown(line[item.end() :], "- ") if item else _as_markdown(line, ""))
        else:
            paragraphs[-1] += line if paragraphs[-1].endswith("-") else f" {line}"
        goes_on = len(line) > 0.7 * width
    return [each.strip() for each in paragraphs if each.strip()]


def _docx(path: str) -> Iterator[Cited]:
    import docx

    with open(path, "rb") as file:
        if file.read(4) == _OFFICE_CONTAINER:
            raise Refused("it is encrypted, or is an old .doc. Save it as DOCX without a password.")
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
    if len(members) > _MOST_MEMBERS or sum(each.file_size for each in members) > _MOST_UNPACKED:
        raise Refused(f"it unpacks to over {_MOST_UNPACKED // MEGABYTE} MB or {_MOST_MEMBERS:,} files. Split it.")
    document, blocks = docx.Document(path), []
    styles = {each.style_id: (each.name or "").lower() for each in document.styles}  # a paragraph's own look-up is slow
    for number, each in enumerate(document.paragraphs, 1):
        style = styles.get(each._p.style or "", "")
        is_item = style.startswith("list") or each._p.xpath("./w:pPr/w:numPr")
        heading = re.match(r"title|heading ?([1-5])?", style)
        mark = "#" * (1 + int(heading[1] or 0)) + " " if heading else "- " * bool(is_item)
        blocks += [(number, _as_markdown(each.text, mark))] * bool(each.text.strip())
    for number, paragraph in _numbered(blocks):
        yield f'under "{paragraph.heading[:80]}"' if paragraph.heading else f"paragraph {number}", paragraph
