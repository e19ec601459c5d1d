from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from waypost.lsp.markdown import fenced, literal

PIECES = [*"ab1 \n`*_\\#-+=|~<>&.)!:", "```", "[a](command:x)", "![a](b)", "<img src=x>", "&amp;", "    ", "$(zap)"]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
parse = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse


@given(texts)
def test_any_text_renders_as_itself(text):
    blocks = parse(literal(text))
    inline = [each for block in blocks for each in block.children or ()]
    assert {each.type for each in blocks} <= {"paragraph_open", "inline", "paragraph_close"}
    assert {each.type for each in inline} <= {"text", "code_inline", "hardbreak"}
    shown = "".join(f"`{each.content}`" if each.type == "code_inline" else each.content for each in inline)
    assert "".join(shown.split()) == "".join(text.split())


@given(texts)
def test_no_text_closes_its_fence(text):
    assert [each.content for each in parse(fenced([text], "diff"))] == [f"{text}\n"]
