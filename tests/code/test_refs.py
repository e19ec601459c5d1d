import pytest


def write(repo, files):
    for path, text in files.items():
        repo.write(path, text)
    return repo


def places(repo, *arguments):
    return {f"{each['path']}:{each['line']} {each['kind']}" for each in repo.json("refs", *arguments)["results"]}


@pytest.fixture
def shop(repo):
    files = {
        "shop/__init__.py": "from .tax import levy as charge\n",
        "shop/tax.py": "def levy(price):\n    return rounded(price)\n\ndef rounded(price):\n    return price\n",
        "shop/till.py": (
            "from shop import charge, tax\n"
            "def ring(price):\n"
            "    # levy is due\n"
            '    print("levy")\n'
            "    return charge(price)\n"
            "def quote(price):\n"
            '    return f"{tax.levy(price)}"\n'
            "def other(levy):\n"
            "    return levy\n"
            "def close():\n"
            "    ring(1)\n"
            "HANDLERS = [tax.levy]\n"
        ),
        "army.py": "from soldiers import levy\nlevy()\n",
    }
    return write(repo, files)


def test_a_name_is_followed_through_aliases_and_re_exports(shop):
    assert places(shop, "levy") == {
        "shop/tax.py:1 definition",
        "shop/__init__.py:1 import",
        "shop/till.py:1 import",
        "shop/till.py:5 call",
        "shop/till.py:7 call",
        "shop/till.py:12 use",
    }
    assert "shop/till.py:5: [call in ring] return charge(price)" in shop.run("refs", "levy")


def test_comments_strings_and_namesakes_are_kept_apart(shop):
    assert shop.json("refs", "levy")["apart"] == {"namesake": 4, "string": 1, "comment": 1}
    assert {"shop/till.py:3 comment", "shop/till.py:4 string"} < places(shop, "levy", "--all")


def test_pages_add_up_to_the_total(shop):
    first = shop.json("refs", "levy", "--limit", 4)

    assert (first["total"], first["omitted"], first["results"][0]["kind"]) == (6, 2, "definition")
    assert places(shop, "levy", "--limit", 4) | places(shop, "levy", "--offset", 4) == places(shop, "levy")


def test_references_follow_an_edit(shop):
    places(shop, "levy")
    shop.write("shop/__init__.py", "from elsewhere import charge\n")

    assert places(shop, "levy") == {"shop/tax.py:1 definition", "shop/till.py:7 call", "shop/till.py:12 use"}


def test_callers_and_callees_go_to_a_depth(shop):
    def tree(*arguments):
        return [(each["depth"], each["function"]) for each in shop.json("refs", *arguments)["results"]]

    assert tree("rounded", "--callers") == [(1, "levy")]
    assert tree("rounded", "--callers", "--depth", 3) == [(1, "levy"), (2, "ring"), (3, "close"), (2, "quote")]
    assert tree("quote", "--callees", "--depth", 3) == [(1, "levy"), (2, "rounded")]
    assert tree("close", "--callees", "--depth", 2) == [(1, "ring"), (2, "levy")]


def test_a_return_type_is_a_use(repo):
    repo.write("a.py", "class Cart: pass\ndef make() -> Cart: pass\n")

    assert places(repo, "Cart") == {"a.py:1 definition", "a.py:2 use"}


def test_plain_scripts_share_their_names(repo):
    write(repo, {"a.js": "function levy() {}\n", "b.js": "levy()\n"})

    assert places(repo, "levy") == {"a.js:1 definition", "b.js:1 call"}


def test_recursion_ends(repo):
    repo.write("a.py", "def ping():\n    pong()\ndef pong():\n    ping()\n")

    assert len(repo.json("refs", "ping", "--callers", "--depth", 99)["results"]) == 2


def test_script_modules_are_followed_in_each_style(repo):
    files = {
        "tax.ts": "export default function levy() {}\nexport { levy }\n",
        "index.ts": "export * from './tax'\n",
        "a.tsx": "import charge from './tax.js'\ncharge()\n",
        "b.js": "const { levy: due } = require('./index')\ndue()\n",
        "c.vue": "<script>\nimport * as tax from './tax'\ntax.levy()\n</script>\n",
        "e.js": "function other({ levy }) { levy() }\n",
        "d.js": "import { levy } from 'army'\nlevy()\n",
    }

    calls = {each for each in places(write(repo, files), "levy") if each.endswith("call")}

    assert calls == {"a.tsx:2 call", "b.js:2 call", "c.vue:3 call"}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.go", "package a\nfunc levy() {}\n// levy\nfunc ring() { levy() }\n"),
        ("a.rs", "\nfn levy() {}\n// levy\nfn ring() { levy(); }\n"),
        ("A.java", "class A {\nvoid levy() {}\n// levy\nvoid ring() { levy(); } }\n"),
        ("a.kt", "\nfun levy() {}\n// levy\nfun ring() { levy() }\n"),
        ("a.cs", "class A {\nvoid levy() {}\n// levy\nvoid ring() { levy(); } }\n"),
        ("a.c", "\nvoid levy(void) {}\n/* levy */\nvoid ring(void) { levy(); }\n"),
        ("a.php", "<?php\nfunction levy() {}\n// levy\nfunction ring() { levy(); }\n"),
        ("a.rb", "\ndef levy(x) end\n# levy\ndef ring() levy 1 end\n"),
        ("a.swift", "\nfunc levy() {}\n// levy\nfunc ring() { levy() }\n"),
        ("a.sh", "\nlevy() { true; }\n# levy\nring() { levy; }\n"),
    ],
)
def test_each_language_tells_a_call_from_a_comment(repo, path, text):
    repo.write(path, text)

    assert places(repo, "levy", "--all") == {f"{path}:2 definition", f"{path}:3 comment", f"{path}:4 call"}


def test_an_owner_picks_among_definitions(repo):
    repo.write("a.py", "class A:\n    def run(self): self.run()\nclass B:\n    def run(self):\n        self.run()\n")
    repo.write("b.py", "A.run(x)\nx.run()\n")

    assert places(repo, "B.run") == {"a.py:4 definition", "a.py:5 call", "b.py:2 call"}
    assert "may mean the member of 1 other class" in repo.run("refs", "B.run")
    assert "a.py:A.run" in repo.refusal("refs", "C.run")


def test_a_scoped_call_counts_only_for_the_type_that_it_names(repo):
    types = "".join(f"struct {name};\nimpl {name} {{ fn new() {{}} }}\n" for name in ("Cart", "Till"))
    calls = "".join(f"    {name}::new();\n" for name in ("Cart", "Till", "Vec", "Basket"))
    write(repo, {"shop.rs": types, "main.rs": f"use shop::Cart as Basket;\nfn main() {{\n{calls}}}\n"})

    assert places(repo, "Cart::new") == {"shop.rs:2 definition", "main.rs:3 call", "main.rs:6 call"}


def test_a_scoped_call_may_name_a_subclass_or_a_namespace(repo):
    php = "<?php\nclass Cart { static function make() {} }\nclass Big extends Cart {}\nBig::make();\n"
    write(repo, {"a.php": php, "a.cc": "namespace shop {\nvoid ring() {}\n}\nint main() { shop::ring(); }\n"})

    assert "a.php:4 call" in places(repo, "Cart::make")
    assert "a.cc:4 call" in places(repo, "ring")


def test_callers_warn_when_another_class_has_the_member(repo):
    classes = "".join(f"class {name}:\n    def total(self): pass\n" for name in ("Cart", "Till"))
    repo.write("shop.py", classes + "def ring(x):\n    x.total()\n")

    assert "types are not inferred" in repo.json("refs", "Cart.total", "--callers")["warnings"][0]


def test_a_name_with_very_many_definitions_has_callers_but_no_one_list_of_callees(repo):
    repo.write("shop.py", "".join(f"class C{n}:\n    def ring(self):\n        self.ring()\n" for n in range(60)))

    assert repo.json("refs", "ring", "--callers")["omitted"] == 40
    assert "as in shop.py:C0.ring" in repo.refusal("refs", "ring", "--callees")


def test_a_bare_call_means_the_member_of_the_class_around_it(repo):
    body = "{\n  void Open() {}\n  void Run() { Open(); }\n}\n"
    repo.write("Shop.cs", f"namespace Shop {{\nclass Cart {body}class Till {body}}}\n")

    assert places(repo, "Cart.Open") == {"Shop.cs:3 definition", "Shop.cs:4 call"}


def test_a_go_package_is_its_folder_and_not_a_file_of_that_name(repo):
    write(repo, dict.fromkeys(("model/feed.go", "client/model.go"), "package p\ntype Feed struct{}\n"))

    assert places(repo, "model.Feed") == {"model/feed.go:2 definition"}


def test_a_question_that_refs_cannot_answer_says_what_to_ask(shop):
    assert "waypost read shop/tax.py:1" in shop.refusal("refs", "shop/tax.py:1")
    assert "--callers" in shop.refusal("refs", "levy", "--depth", "2")
    assert "waypost search" in shop.run("refs", "levvy")


def test_the_file_of_a_name_may_be_a_full_path(shop):
    assert places(shop, f"{shop.root}/shop/tax.py:levy") == places(shop, "levy")
