"""Renaming from references."""

import subprocess
import sys

from tests.scratch import CART


def write_all(repo, files):
    for path, text in files.items():
        repo.write(path, text)


def left(answer):
    return [(each["path"], each["line"]) for each in answer["unsure"]]


def test_a_function_is_renamed_through_every_kind_of_import(repo):
    files = {
        "pkg/__init__.py": 'from .@ import $ as $\n__all__ = ["$"]\n',
        "pkg/total.py": "def $():\r\n    return 'é', 1  # the total\r\n",
        "main.py": "import pkg\nfrom pkg import $ as t\nfrom pkg.@ import $\n"
        "print('é', t(), $(), pkg.$(), dict(@=1))\n",
        "other.py": "def f(@):\n    return @\n",
    }
    write_all(repo, {path: text.replace("$", "total").replace("@", "total") for path, text in files.items()})

    answer = repo.json("rename", "pkg/total.py:total", "gross")

    assert {path: repo.read(path) for path in files} == {
        path: text.replace("$", "gross").replace("@", "total") for path, text in files.items()
    }
    assert repo.read("cart.py") == CART
    assert [each["reason"] for each in answer["mentions"]] == ["comment"]
    assert subprocess.run([sys.executable, "-B", "main.py"], cwd=repo.root, capture_output=True).returncode == 0


def test_it_does_not_stop_at_any_number_of_files(repo):
    write_all(repo, {f"use/m{number}/__init__.py": "from cart import total\ntotal([])\n" for number in range(120)})
    before = repo.tree()

    assert len(repo.json("rename", "total", "gross")["results"]) == 122
    assert not any(b"total" in content for content in repo.tree().values())
    repo.run("undo")
    assert repo.tree() == before


def test_a_member_of_an_unknown_object_is_named_and_left(repo):
    shop = (
        "class Cart:\n    def get(self): return 1\n    def twice(self): return self.get()\n"
        "def new():\n    cart = Cart()\n    return cart.get(), Cart().get(), Cart.get(cart=None)\n"
        "def given(cart): return cart.get()\n"
        "def other(options): return options.get('x')\n"
    ).replace("cart=None", "None")
    repo.write("shop.py", shop)

    answer = repo.json("rename", "Cart.get", "fetch", status=1)

    assert (answer["places"], left(answer)) == (5, [("shop.py", 7), ("shop.py", 8)])
    repo.run("undo")
    assert left(repo.json("rename", "Cart.get", "fetch", "--also", "shop.py:7", status=1)) == [("shop.py", 8)]
    assert repo.read("shop.py") == shop.replace("get(", "fetch(", 6)


def test_strings_and_shadows_are_named_and_left(repo):
    files = {
        "mocks.py": "patch('cart.total')\n",
        "fallback.py": "try:\n    from cart import total\nexcept ImportError:\n    from fast import total\n",
    }
    write_all(repo, files)

    answer = repo.json("rename", "total", "gross", status=1)

    assert left(answer) == [("fallback.py", 2), ("fallback.py", 4), ("mocks.py", 1)]
    assert {path: repo.read(path) for path in files} == files


def test_a_javascript_key_stays_unless_it_is_the_export(repo):
    repo.write("a.js", "function tax() {}\nconst table = { tax }\nmodule.exports = { tax, table }\n")
    repo.write("b.js", "const { tax } = require('./a')\nconst a = require('./a')\ntax(a.tax())\n")

    repo.run("rename", "tax", "vat")

    assert repo.read("a.js") == "function vat() {}\nconst table = { tax: vat }\nmodule.exports = { vat, table }\n"
    assert repo.read("b.js") == "const { vat } = require('./a')\nconst a = require('./a')\nvat(a.vat())\n"


def test_a_key_is_not_taken_for_a_variable_or_another_objects_member(repo):
    repo.write("a.js", "use({\n  fetch: (url) => fetch(url),\n  size() {},\n})\nother.size()\nexport {}\n")

    repo.run("rename", "fetch", "load", status=1)
    repo.run("rename", "size", "count", status=1)

    assert "  load: (url) => fetch(url),\n  count() {},\n})\nother.size()" in repo.read("a.js")


def test_letters_and_markup_that_only_look_like_the_name_stay(repo):
    repo.write("a.py", 'def f(): pass\nprint(f"{f()}")\n')
    repo.write("a.js", "export function g() {}\ng(/x/g, 1/g)\n")
    repo.write("a.vue", "<script>\nconst price = 1\n</script>\n<p>The price</p>\n")

    repo.run("rename", "f", "k")
    repo.run("rename", "g", "k")

    assert left(repo.json("rename", "price", "cost", status=1)) == [("a.vue", 4)]
    assert repo.read("a.py") == 'def k(): pass\nprint(f"{k()}")\n'
    assert repo.read("a.js") == "export function k() {}\nk(/x/g, 1/k)\n"


def test_other_languages(repo):
    files = {
        "a.go": "package a\nfunc Sum() int { return 1 }\n",
        "b.go": "package a\nfunc b() int { return Sum() }\n",
        "shop/Box.java": "package shop;\nclass Box {\n  Box() {}\n}\n",
        "app/Main.java": "import shop.Box;\nclass Main {\n  Box b = new Box();\n}\n",
        "a.h": "int add(int a);\n",
        "a.c": "int add(int a) { return a; }\nint main() { return add(1); }\n",
    }
    write_all(repo, files)

    for old, new in (("Sum", "Plus"), ("Box", "Crate"), ("add", "plus")):
        repo.run("rename", old, new)
        files = {path: text.replace(old, new) for path, text in files.items()}

    assert {path: repo.read(path) for path in files} == files


def test_what_would_break_the_code_is_refused_whole(repo):
    repo.write("b.py", "def twin(): pass\n")
    repo.write("c.py", "def twin(): pass\n")
    before = repo.tree()

    assert "b.py:twin, c.py:twin" in repo.refusal("rename", "twin", "x")
    assert "cart.py:2 already uses" in repo.refusal("rename", "total", "sum")
    assert "test_cart.py:1 already uses" in repo.refusal("rename", "total", "sys")
    assert "keyword" in repo.refusal("rename", "total", "class")
    assert "not a name" in repo.refusal("rename", "total", "a b")
    assert "nothing is defined" in repo.refusal("rename", "totl", "x")
    assert "+def gross" in repo.run("rename", "total", "gross", "--preview")
    assert repo.tree() == before
