from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from waypost.dashboard.layout import Box, arrange_compactly, curve

SIZES = st.lists(st.tuples(st.integers(80, 300), st.integers(30, 700)), min_size=1, max_size=60)


@given(SIZES, st.lists(st.tuples(st.integers(0, 59), st.integers(0, 59)), max_size=90))
def test_no_two_tables_overlap_whatever_points_at_what(sizes, pairs):
    boxes = [Box(None, *size) for size in sizes]
    edges = [(start % len(boxes), end % len(boxes)) for start, end in pairs]
    gaps = arrange_compactly(boxes, edges)
    for one, other in combinations(boxes, 2):
        left, right = sorted((one, other), key=lambda box: box.x)
        upper, lower = sorted((one, other), key=lambda box: box.y)
        assert left.x + left.width <= right.x or upper.y + upper.height <= lower.y
    for start, end in edges:
        assert curve(boxes[start], 5, boxes[end], 5, gaps.get((start, end), ())).endswith(f" {boxes[end].y + 5:g}")
