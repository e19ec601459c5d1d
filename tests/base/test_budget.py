from hypothesis import given
from hypothesis import strategies as st

from waypost.base.budget import Section, clip, fit


@given(st.text(max_size=400), st.integers(0, 300))
def test_a_clipped_text_fits(text, size):
    assert len(clip(text, size)) <= size


@given(st.lists(st.tuples(st.lists(st.integers(1, 900), max_size=12), st.integers(0, 2)), max_size=5))
def test_sections_fit_and_admit_what_they_lost(shapes):
    sections = [Section("Title", ["x" * size for size in sizes], 150, "more", claim) for sizes, claim in shapes]

    text = fit(sections, 1000)

    assert len(text) <= 1000
    is_whole = text.count("x") == sum(sum(sizes) for sizes, _ in shapes)
    assert is_whole != ("left out" in text or "characters cut" in text)
