"""What holds for any file and any edit."""

import os
import shutil
from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from waypost.base.caller import Caller
from waypost.base.errors import Refused
from waypost.edit.diffs import unified
from waypost.edit.document import Document
from waypost.edit.patches import MODES, Patch
from waypost.edit.patching import splice_for
from waypost.operations.spec import Call
from waypost.operations.table import load

PIECES = [b"a", b"b c", b" ", b"\t", b"\n", b"\r\n", b"\r", b"\xe9", b"\xe2\x82", "é€𝄞\u2028".encode(), b"\x0c"]
noise = st.lists(st.sampled_from(PIECES), max_size=8).map(b"".join)
boms = st.sampled_from([b"", b"\xef\xbb\xbf"])
texts = st.text("xy \n", min_size=1, max_size=6)
contents = st.builds(lambda bom, head, tail: bom + b"def f(): pass # " + head + b"<M>" + tail, boms, noise, noise)
paths = st.sampled_from(["w/a.py", "w/__init__.py", "w/d/b c.txt", "w/d/é"])
places = paths | st.sampled_from(["w/d", "w/new/deep/", "w/link", "w/z"])
edits = st.one_of(
    st.tuples(
        st.just("patch"),
        st.builds(dict, file=paths, mode=st.sampled_from(MODES[:3]), anchor=st.just("<M>"), text=texts),
    ),
    st.tuples(st.just("patch"), st.builds(dict, file=paths, mode=st.just("delete"), anchor=st.just("<M>"))),
    st.tuples(st.just("mv"), st.builds(dict, source=places, destination=places)),
    st.tuples(st.just("rm"), st.builds(dict, paths=st.lists(places, min_size=1, max_size=2))),
    st.just(("rename", {"symbol": "w/a.py:f", "new": "g"})),
)
files = st.fixed_dictionaries(
    {path: st.tuples(contents, st.sampled_from([0o644, 0o755, 0o600])) for path in paths.elements}
)


def state(folder):
    def content(path):
        return os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()

    return {path: (path.lstat().st_mode, content(path)) for path in folder.rglob("*")}


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(files=files, edits=st.lists(edits, min_size=1, max_size=4))
def test_any_edits_followed_by_undo_give_back_the_same_bytes(repo, files, edits):
    call, folder = Call(Caller(False, "claude"), str(repo.root)), repo.root / "w"
    shutil.rmtree(folder, ignore_errors=True)
    for path, (content, mode) in files.items():
        repo.write(path, content).chmod(mode)
    (folder / "link").symlink_to("a.py")
    states = []

    for name, arguments in edits:
        before, step = state(folder), 0
        with suppress(Refused):
            step = load(name).run(call, arguments).step
        assert (state(folder) != before) == bool(step)
        states += [before] * bool(step)

    for before in reversed(states):
        load("undo").run(call, {})
        assert state(folder) == before


@given(bom=boms, head=noise, tail=noise, text=texts, mode=st.sampled_from(MODES[:3]))
def test_every_byte_outside_a_patch_stays(bom, head, tail, text, mode):
    head, tail = bom + head + b"\n", b"\n" + tail
    document = Document("a.txt", head + b"<M>" + tail)

    patched = document.spliced([splice_for(document, Patch("a.txt", mode, "<M>", text=text))])

    lines = text.removesuffix("\n").encode()
    middle = {"before": lines + b"\n<M>", "after": b"<M>\n" + lines, "replace": lines}[mode]
    assert patched == head + middle + tail


@given(before=st.text("ab\n", max_size=30), after=st.text("ab\n", max_size=30))
def test_the_diff_leads_from_the_old_lines_to_the_new(before, after):
    lines, at = before.splitlines(), 0

    for line in unified("a", before, after)[2:]:
        if line.startswith("@@"):
            start, count = map(int, line.split()[2].split(","))
            at = start - bool(count)
        elif line[0] in " -":
            assert lines.pop(at) == line[1:]
        if line[0] in " +":
            lines.insert(at, line[1:])
            at += 1

    assert lines == after.splitlines()
