"""`symbols`, `read`, `ls` and `benchmark`."""

import pytest

SHOP = """\
RATE = 2


class Cart:
    # In cents.
    @property
    def total(self):
        return 1

    def empty(self):
        return True
"""


@pytest.fixture
def shop(repo):
    repo.write("src/shop.py", SHOP)
    return repo


def lines_read(repo, *arguments, **options):
    return [each["line"] for each in repo.json("read", *arguments, **options)["results"]]


def test_an_outline_shows_nesting_and_drops_the_deepest_first(shop):
    assert (
        shop.run("symbols", "src/shop.py")
        == "1 RATE = 2\n4-11 class Cart\n  7-8 def total(self)\n  10-11 def empty(self)\n"
    )
    assert (
        shop.run("symbols", "src/shop.py", "--limit", 2)
        == "1 RATE = 2\n4-11 class Cart\n(2 more; raise --limit to see them)\n"
    )


@pytest.mark.parametrize("part", ["total", "Cart.total", "cart::TOTAL", "5-8", "L5-L8", "5:8", "8"])
def test_a_part_is_a_symbol_a_range_or_the_definition_around_a_line(shop, part):
    assert lines_read(shop, "src/shop.py", part) == lines_read(shop, f"shop.py:{part}", cwd="src") == [5, 6, 7, 8]


def test_a_tracked_file_is_read_at_any_depth(repo):
    paths = [f"{'d' * size}/{'e' * size}/a.py" for size in (1, 4, 9, 20)]
    for path in paths:
        repo.write(path, "x = 1\n")
    repo.commit("Add files")

    assert [lines_read(repo, path) for path in paths] == [[1]] * 4


def test_a_long_read_says_where_to_go_on(shop):
    assert shop.run("read", "src/shop.py", "--limit", 4).endswith("(7 more lines; read on from 5-, or raise --limit)\n")
    assert lines_read(shop, "src/shop.py", "10-") == [10, 11]


def test_mistakes_name_what_was_meant(shop):
    assert "Did you mean 'total'" in shop.refusal("read", "src/shop.py", "totl")
    assert "Did you mean src/shop.py" in shop.refusal("read", "Shop.py")
    assert "has 11 lines" in shop.refusal("read", "src/shop.py", "40-50")
    assert "is a folder" in shop.refusal("symbols", "src")


def test_a_file_comes_with_its_accepted_memories(shop):
    shop.remember("Totals are in cents", "--path", "src/shop.py")
    shop.remember("Carts expire", "--path", "cart.py")
    shop.run("propose", "Totals are in euros", "--path", "src/shop.py")

    shown = shop.run("read", "src/shop.py", "total")

    assert "Totals are in cents" in shown
    assert "expire" not in shown
    assert "euros" not in shown


def test_a_folder_is_listed_with_sizes_and_definitions(shop):
    assert shop.run("ls").startswith("src/  1 file\ncart.py  2 lines: total\n")
    assert shop.run("ls", cwd="src") == "shop.py  11 lines: Cart\n"


def test_the_benchmark_measures_real_output(shop):
    measured = {each["tool"]: each for each in shop.json("benchmark", "total")["results"]}

    assert measured["waypost search"]["characters"] == len(shop.run("search", "total"))
    assert measured["waypost refs"]["characters"] == len(shop.run("refs", "total"))
    assert (measured.get("ripgrep") or measured["git grep"])["characters"] > 100
    assert shop.json("benchmark")["term"] in ("total", "Cart", "empty")


def test_every_command_answers_through_mcp(shop, server):
    assert server.call("symbols", file="src/shop.py").startswith("1 RATE")
    assert server.call("refs", name="Cart.empty").startswith("Cart.empty: 1 definition.")
    assert "return True" in server.call("run", operation="read", arguments={"file": "src/shop.py:empty"})
    assert server.call("run", operation="grep", arguments={"pattern": "RATE"}) == "src/shop.py:1: RATE = 2"
    assert server.call("run", operation="ls", arguments={"path": "src"}) == "shop.py  11 lines: Cart"
    assert "waypost search" in server.call("run", operation="benchmark", arguments={"term": "total"})
    assert server.call("run", operation="index", arguments={"rebuild": True}).startswith("3 files")
