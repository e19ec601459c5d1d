import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from waypost.agents import jsonc
from waypost.base.errors import Refused

KEYS = st.text(max_size=4)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(KEYS, VALUES, max_size=4), st.sampled_from([None, 2, "\t"]), VALUES)
def test_adding_then_removing_gives_back_the_text(document, indent, value):
    text = json.dumps(document, indent=indent) + "\n"

    added = jsonc.set_member(text, ["servers", "waypost"], value)

    assert json.loads(added) == document | {"servers": {"waypost": value}}
    assert jsonc.remove_where(added, ["servers"], lambda key, _: key == "waypost") == text


@pytest.mark.parametrize("text", ['{\n  "a": 1 // one\n}', '{\n  "a": 1, // one\n}', "{ // one\n}"])
def test_a_trailing_comment_stays_where_it_was(text):
    added = jsonc.set_member(text, ["b"], 2)

    assert jsonc.loads(added) == jsonc.loads(text) | {"b": 2}
    assert jsonc.remove_where(added, [], lambda key, _: key == "b") == text


def test_removing_the_entry_after_a_comment_does_not_comment_out_the_rest():
    removed = jsonc.remove_where('{"a": 1, // one\n "b": 2, "c": 3}', [], lambda key, _: key == "b")

    assert jsonc.loads(removed) == {"a": 1, "c": 3}


@pytest.mark.parametrize("text", ["", "{", '{"a" 1}', "{} x", "[" * 5000, '{"a": 1 "b": 2}', "/* open"], ids=range(7))
def test_broken_json_is_refused(text):
    with pytest.raises(Refused):
        jsonc.loads(text)
