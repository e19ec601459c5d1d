import pytest
from hypothesis import given
from hypothesis import strategies as st

from waypost.team.sync.merging import Clash, merged

EDITS = st.lists(st.sampled_from(["keep", "change", "drop", "add"]), min_size=4, max_size=4)


def edited(name, edits):
    forms = {"keep": "{0}\n", "change": "{0}!\n", "drop": "", "add": "{0}\n{0}+\n"}
    return "".join(forms[edit].format(f"{name} {at}") for at, edit in enumerate(edits))


@given(EDITS, EDITS)
def test_edits_to_different_halves_are_both_kept(upper, lower):
    def page(upper=("keep",) * 4, lower=("keep",) * 4):
        return f"{edited('upper', upper)}middle\n{edited('lower', lower)}"

    assert merged(page(), page(upper=upper), page(lower=lower), by_line=True) == page(upper, lower)


@pytest.mark.parametrize(
    ("ours", "theirs", "by_line"),
    [
        ("a\nb\nc\nmine", "a\nb\nc\ntheirs", True),
        ("a\nc", "a\nB\nc", True),
        ("A\nb\nc", "a\nb\nC", False),
        ("---\nlevel: never\n---\na\nb\nc", "---\nLevel: always\n---\na\nb\nc", True),
    ],
)
def test_changes_to_the_same_thing_clash(ours, theirs, by_line):
    with pytest.raises(Clash):
        merged("a\nb\nc", ours, theirs, by_line=by_line)
