import re

from hypothesis import given
from hypothesis import strategies as st

from waypost.base.project import Project
from waypost.code.grep import expression, grep
from waypost.code.index.access import ask
from waypost.code.paths import PathFilter

LINES = ["cart_total = 1", "Cart.total()", "subtotal car", "total", "é cartcart-tax", "x = [tax]", "a+b TAX2"]
PIECES = [
    "cart",
    "car",
    "total",
    "tax",
    "t",
    "_",
    " ",
    r"\.",
    ".",
    r"\b",
    r"\w",
    r"\s",
    "[a-t]",
    "(cart|tax)",
    "|",
    "^",
    "$",
]


def test_the_index_rules_out_no_file_that_matches(repo):
    for number, line in enumerate(LINES):
        repo.write(f"lines/{number}.txt", f"{line}\n")
    project = Project(str(repo.root))
    index, paths = ask(project, lambda index: index), PathFilter(project, project.root, ["lines"])
    repeatable = st.sampled_from([piece for piece in PIECES if piece not in ("|", "^", "$", r"\b")])
    repeated = st.tuples(repeatable, st.sampled_from(["?", "*", "+", "{0,2}"])).map("".join)

    @given(st.lists(st.sampled_from(PIECES) | repeated, min_size=1, max_size=4).map("".join), st.booleans())
    def agrees_with_a_plain_scan(pattern, ignore_case):
        found = grep(index, expression(pattern, fixed=False, ignore_case=ignore_case), paths, 0, 99)
        flags = re.ASCII | (re.IGNORECASE if ignore_case else 0)
        assert [hit.text for hit in found.results] == [line for line in LINES if re.search(pattern, line, flags)]

    agrees_with_a_plain_scan()


def test_matches_are_counted_and_paged(repo):
    repo.write("a.txt", "walrus walrus\n" * 5)

    assert repo.run("grep", "walrus", "--limit", 2).endswith("(2 of 5 lines in 1 file; --offset 2 goes on)\n")
    assert [hit["line"] for hit in repo.json("grep", "WALRUS", "--ignore-case", "--offset", 3)["results"]] == [4, 5]


def test_a_pattern_cannot_run_away(repo):
    repo.write("a.txt", "a" * 900 + "!\n")

    assert repo.json("grep", "^(a+)+$")["total"] == 0


def test_a_bad_pattern_names_the_way_out(repo):
    assert "--fixed" in repo.refusal("grep", "total(")
    assert repo.json("grep", "--fixed", "total(p")["total"] == 1


def test_a_match_far_along_a_line_is_shown(repo):
    repo.write("a.txt", "é " * 400 + "walrus" + " x" * 400 + "\n")

    assert re.fullmatch("….{20,60}walrus.{20,100}…", repo.json("grep", "walrus")["results"][0]["text"])


def test_paths_are_folders_globs_or_names_with_brackets(repo):
    for path in ("app/[id]/page.tsx", "app/i/page.tsx", "lib/a.ts"):
        repo.write(path, "walrus\n")

    def found(*paths):
        return [hit["path"] for hit in repo.json("grep", "walrus", *paths)["results"]]

    assert found("app/[id]") == ["app/[id]/page.tsx"]
    assert found("*.ts") == found("lib/") == ["lib/a.ts"]


def test_a_glob_starts_from_the_current_folder_as_a_path_does(repo):
    repo.write("shop/tax/rates.py", "levy = 1\n")

    for glob in ("tax/*.py", "./tax/r*", "shop/tax/*.py", f"{repo.root}/shop/**/*.py"):
        assert repo.json("grep", "levy", glob, cwd="shop")["total"] == 1
    assert "taxes does not exist" in repo.refusal("grep", "levy", "taxes/*.py")
