"""`mine inbox`."""

import io
import zipfile

import docx
import pytest
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

RULE = "Refunds must be approved by Finance within 14 days."


def pdf(*pages, password=""):
    def named(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer, file = PdfWriter(), io.BytesIO()
    font = named(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page, content = writer.add_blank_page(600, 800), ContentStream(None, None)
        lines = "".join(f"({line}) Tj T* " for line in text.splitlines())
        content.set_data(f"BT /F 12 Tf 14 TL 50 700 Td {lines}ET".encode())
        page[NameObject("/Resources")] = named(Font=named(F=font))
        page.replace_contents(content)
    if password:
        writer.encrypt(password, algorithm="AES-256")
    writer.write(file)
    return file.getvalue()


def zipped(size):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(size))
    return file.getvalue()


def test_each_format_is_cited_by_page_or_heading_and_pinned_once_approved(repo):
    wrapped = "Tax\nInvoices must never be edited after they are sent, because the\ntax office keeps a copy."
    repo.write(".waypost/inbox/Policy.PDF", pdf("Welcome to the handbook", wrapped, ""))
    repo.write(".waypost/inbox/team/notes.md", f"# Money\r\n\r\nWe met on Monday. {RULE}\r\n")
    document = docx.Document()
    document.add_heading("Shipping")
    document.add_paragraph("Parcels must never contain:")
    document.add_paragraph("batteries over 100 Wh", style="List Bullet")
    document.save(repo.root / ".waypost/inbox/ops.docx")
    repo.write(".waypost/inbox/~$ops.docx", "a lock")

    mined = repo.json("mine", "inbox")

    assert {each["source"]: each["text"] for each in mined["results"]} == {
        "Policy.PDF, page 2": "Invoices must never be edited after they are sent, because the tax office keeps a copy.",
        'team/notes.md, under "Money"': RULE,
        'ops.docx, under "Shipping"': "Parcels must never contain: batteries over 100 Wh.",
    }
    assert mined["warnings"] == ["Policy.PDF: 1 of its pages have no text, and may be scanned"]
    assert repo.git("status", "--porcelain") == ""
    assert repo.json("mine", "inbox")["read"] == "0 new or changed documents"
    repo.run("review", "approve", "--all")
    assert repo.json("memory", "show", mined["results"][0]["id"])["pinned"]


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("scan.pdf", lambda: pdf(""), "probably scanned"),
        ("locked.pdf", lambda: pdf(RULE, password="open"), "encrypted"),
        ("long.pdf", lambda: pdf(*[""] * 1001), "over 1,000 pages"),
        ("cut.pdf", lambda: pdf(RULE)[:200], "damaged"),
        ("locked.docx", lambda: b"\xd0\xcf\x11\xe0", "encrypted"),
        ("bomb.docx", lambda: zipped(201 << 20), "unpacks to over 200 MB"),
        ("other.docx", lambda: zipped(1), "damaged"),
        ("old.txt", lambda: "é".encode("utf-16"), "not UTF-8"),
        ("photo.png", lambda: b"x", "only Markdown"),
    ],
)
def test_a_bad_file_is_named_and_the_others_are_read(repo, name, make, cause):
    repo.write(f".waypost/inbox/{name}", make())
    repo.write(".waypost/inbox/z.txt", RULE)

    mined = repo.json("mine", "inbox", status=1)

    (problem,) = mined["problems"]
    assert (problem.startswith(name), cause in problem, len(mined["results"])) == (True, True, 1)


def test_a_link_out_of_the_project_is_not_followed(repo):
    (repo.home / "private.md").write_text(RULE)
    repo.run("mine", "inbox")
    (repo.root / ".waypost/inbox/link.md").symlink_to(repo.home / "private.md")

    assert repo.json("mine", "inbox", status=1)["results"] == []


def test_text_can_be_pasted(repo):
    (proposal,) = repo.json("mine", "inbox", "-", stdin=f"Hello all.\n\n{RULE}")["results"]

    assert (proposal["text"], proposal["source"]) == (RULE, "pasted text, line 3")


def test_lists_and_long_paragraphs_lose_nothing(repo):
    repo.write(".waypost/inbox/a.pdf", pdf("Engineers must never:\n- Store passwords in Sheets", "- Run DROP TABLE"))
    repo.write(".waypost/inbox/b.txt", "\u2022 Always sign Android builds first\n\u2022 Never keep PANs in Redis\n")
    repo.write(".waypost/inbox/c.md", "The sky was grey all day. " * 1000 + RULE)

    assert {each["text"]: each["source"] for each in repo.json("mine", "inbox")["results"]} == {
        "Engineers must never: Store passwords in Sheets.": "a.pdf, page 1",
        "Engineers must never: Run DROP TABLE.": "a.pdf, page 2",
        "Always sign Android builds first.": "b.txt, line 1",
        "Never keep PANs in Redis.": "b.txt, line 2",
        RULE: "c.md, line 1",
    }
    assert "that is a PDF" in repo.refusal("mine", "inbox", "-", stdin="%PDF-1.4\n")
