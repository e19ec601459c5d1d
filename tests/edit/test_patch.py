"""Patching by anchor and by symbol."""

import json
import re

import pytest

from tests.scratch import AGENT, CART

SHOP = """\
class Cart:
    @property
    def total(self):
        return 1

    def count(self):
        return 1


class Order:
    def total(self):
        return 2
"""


@pytest.mark.parametrize(
    ("mode", "anchor", "text", "expected"),
    [
        ("before", "two", "new", "one\nnew\n  two x\nthree"),
        ("after", "two", "new\n", "one\n  two x\nnew\nthree"),
        ("after", "three", "new", "one\n  two x\nthree\nnew"),
        ("replace", "two", "2", "one\n  2 x\nthree"),
        ("replace", "one", "1\n", "1\n  two x\nthree"),
        ("replace", " x", "", "one\n  two\nthree"),
        ("delete", "two x", "", "one\nthree"),
        ("delete", "two ", "", "one\n  x\nthree"),
    ],
)
def test_each_mode(repo, mode, anchor, text, expected):
    repo.write("notes.txt", "one\n  two x\nthree")

    shown = repo.run("patch", "notes.txt", mode, "--anchor", anchor, "--text", text)

    assert repo.read("notes.txt") == expected
    assert "+++ b/notes.txt" in shown


def test_every_form_of_a_patch_does_the_same(repo, server):
    fields = {"file": "cart.py", "mode": "replace", "anchor": "sum(prices)", "text": "sum(prices) | 1"}
    forms = [
        lambda: repo.run("patch", json.dumps(fields)),
        lambda: repo.run("patch", "-", stdin="\ufeff" + json.dumps([fields], indent=1).replace("\n", "\r\n")),
        lambda: repo.run("patch", r"cart.py|replace|sum(prices)|sum(prices) \| 1"),
        lambda: repo.run("patch", "cart.py", "REPLACE", "--anchor=sum(prices)", "--text=-", stdin="sum(prices) | 1\n"),
        lambda: server.call("run", operation="patch", arguments=fields),
    ]
    for form in forms:
        assert "+    return sum(prices) | 1\n" in form()
        assert repo.read("cart.py") == CART.replace("sum(prices)", "sum(prices) | 1")
        repo.run("undo")


def test_a_bare_bar_in_a_compact_line_is_not_guessed_at(repo):
    assert "\\|" in repo.refusal("patch", "cart.py|replace|a || b|c")


def test_a_preview_writes_nothing(repo):
    assert "+    return max(prices)" in repo.run("patch", "cart.py|replace|sum|max", "--preview")
    assert repo.read("cart.py") == CART
    assert "no edit to undo" in repo.refusal("undo")


def test_several_patches_apply_together_or_not_at_all(repo):
    before = repo.tree()

    assert "patch 2: " in repo.refusal("patch", "cart.py|replace|sum|max\ntest_cart.py|delete|nowhere")
    assert repo.tree() == before

    repo.run("patch", "cart.py|replace|sum|max\n\ncart.py|replace|max|min\ntest_cart.py|delete|import sys")
    assert "min(prices)" in repo.read("cart.py")
    repo.run("undo")
    assert repo.tree() == before


def test_an_ambiguous_anchor_lists_unique_ones_that_work(repo):
    repo.write("a.py", "fast = retry(3)\nslow = retry(3)\n")

    error = repo.refusal("patch", "a.py|after|retry(3)|done()")

    offered = re.findall(r'line (\d): (".*?")', error)
    assert offered == [("1", '"fast = retry(3)"'), ("2", '"slow = retry(3)"')]
    repo.run("patch", "a.py", "replace", "--anchor", "retry(3)", "--line", 2, "--text", "0")
    assert repo.read("a.py") == "fast = retry(3)\nslow = 0\n"


@pytest.mark.parametrize("anchor", ["connect(timeout=30)", "connect(timeout = 3", "conect(timeout = 30)"])
def test_a_near_match_is_shown_and_never_applied(repo, anchor):
    repo.write("a.py", "import db\nconnect(timeout = 30)\n")

    error = repo.refusal("patch", "a.py", "replace", "--anchor", anchor, "--text", "connect(timeout = 5")

    assert re.search(r'Line 2 is 9\d% similar: "connect\(timeout = 30\)"', error)
    assert repo.read("a.py") == "import db\nconnect(timeout = 30)\n"


def test_a_symbol_is_replaced_whole_at_its_own_indent(repo):
    repo.write("shop.py", SHOP)

    assert "line 3: Cart.total; line 11: Order.total" in repo.refusal("patch", "shop.py|delete|symbol:total")
    repo.run("patch", "shop.py", "replace", "--symbol", "Order.total", "--text", "def total(self):\n    return 3")
    repo.run("patch", "shop.py", "replace", "--symbol", "count", "--anchor", "return 1", "--text", "return 0")
    repo.run("patch", "shop.py|delete|symbol:Cart.total")

    assert repo.read("shop.py") == (
        "class Cart:\n\n    def count(self):\n        return 0\n\n\n"
        "class Order:\n    def total(self):\n        return 3\n"
    )


def test_a_symbol_does_not_take_its_neighbours_with_it(repo):
    repo.write("a.js", "export const a = 1, b = 2\napp.get('/', function home() {\n})\nexport function c() {}\n")

    for symbol in ("a", "b", "home"):
        assert "shares a line" in repo.refusal("patch", "a.js", "delete", "--symbol", symbol)
    assert "-export function c() {}" in repo.run("patch", "a.js", "delete", "--symbol", "c")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"a\r\nb\r\nc\r\n", b"a\r\nb\r\nx\r\ny\r\nc\r\n"),
        (b"a\nb\r\nc\n", b"a\nb\r\nx\r\ny\r\nc\n"),
        (b"a\rb\rc\r", b"a\rb\rx\ry\rc\r"),
        (b"\xef\xbb\xbfa\nb\nc", b"\xef\xbb\xbfa\nb\nx\ny\nc"),
        (b"caf\xe9 a\nb\nc\xff\n", b"caf\xe9 a\nb\nx\ny\nc\xff\n"),
    ],
)
def test_endings_encoding_and_mode_stay(repo, before, after):
    file = repo.write("odd.txt", before)
    file.chmod(0o751)

    assert "\n+x\n+y\n" in repo.run("patch", r"odd.txt|replace|a\nb|a\nb\nx\ny")

    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (after, 0o751)


def test_text_is_never_written_in_the_wrong_encoding(repo):
    repo.write("latin.txt", b"caf\xe9 a\n")
    repo.write("wide.txt", "a\n".encode("utf-16"))

    assert "not UTF-8" in repo.refusal("patch", "latin.txt|after|a|thé")
    assert "UTF-16" in repo.refusal("patch", "wide.txt|after|a|b")


def test_a_patch_that_breaks_the_syntax_says_so(repo):
    assert "does not with it" in repo.run("patch", "cart.py|replace|(prices):|(prices")


def test_nothing_hidden_or_outside_is_read_or_written(repo, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("a\n")
    (repo.root / "link.txt").symlink_to(outside)
    repo.write(".gitignore", "local.txt\n")
    for path in (".env", "local.txt", ".claude/settings.json"):
        repo.write(path, "a hunter2\n")
    before = repo.tree()

    for path in ("link.txt", "../outside.txt", outside, ".git/HEAD", ".env", "local.txt", ".claude/settings.json"):
        assert "hunter2" not in repo.refusal("patch", path, "after", "--anchor", "a", "--text", "b", env=AGENT)

    assert (repo.tree(), outside.read_text()) == (before, "a\n")


def test_guardrails_apply(repo):
    repo.remember(
        "Never call eval", "--kind", "guardrail", "--level", "never", "--absent", "eval($$$)", "--path", "*.py"
    )

    assert "Never call eval" in repo.refusal("patch", "cart.py|replace|sum|eval", env=AGENT)
    assert "Never call eval" in repo.refusal("patch", "cart.py|replace|sum|eval", "--preview")
    assert repo.read("cart.py") == CART

    repo.write("old.py", "eval(x)\n")
    repo.run("mv", "old.py", "older.py")
    repo.run("rm", "older.py")
    repo.run("undo")
    assert repo.read("older.py") == "eval(x)\n"


def test_a_link_is_no_way_into_a_client_s_settings(repo):
    repo.write("cfg/settings.json", "{}\n")
    repo.write("tools/hook.sh", "true\n")
    (repo.root / ".mcp.json").symlink_to("cfg/settings.json")
    (repo.root / ".git/hooks/pre-push").symlink_to("../../tools/hook.sh")
    (repo.root / "link").symlink_to("cfg")

    assert "controls" in repo.refusal("patch", "cfg/settings.json|replace|{}|[]")
    assert "controls" in repo.refusal("patch", "tools/hook.sh|replace|true|false")
    assert "controls" in repo.refusal("mv", "link", ".claude")
