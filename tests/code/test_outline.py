"""Each language's definitions, as "kind Owner.name line"."""

import pytest

from waypost.base.syntax import parse
from waypost.code.outline import outline

SAMPLES = {
    "cart.py": (
        "RATE = 2\nclass Cart(Base):\n    @property\n    async def total(self):\n        local = 1\n"
        "        def inner(): pass\n",
        "constant RATE 1, class Cart 2, method Cart.total 4, function Cart.total.inner 6",
    ),
    "cart.js": (
        "export class Cart {\n  total() {}\n}\nconst tax = (x) => x\nfunction* items() {}\n"
        "Cart.prototype.empty = function () {}\nexports.make = () => 1\n",
        "class Cart 1, method Cart.total 2, function tax 4, function items 5, method Cart.empty 6, function make 7",
    ),
    "cart.ts": (
        "interface Item { price(): number }\ntype Id = string\nenum Size { S }\n"
        "abstract class Cart<T> {\n  total(): number { return 1 }\n}\n",
        "interface Item 1, method Item.price 1, type Id 2, enum Size 3, class Cart 4, method Cart.total 5",
    ),
    "Cart.tsx": ("export const Cart = () => <div>{1}</div>\n", "function Cart 1"),
    "cart.go": (
        "package shop\ntype Cart struct{}\ntype Priced interface{}\nfunc (c *Cart) Total() int { return 1 }\n"
        "func New() {}\n",
        "struct Cart 2, interface Priced 3, method Cart.Total 4, function New 5",
    ),
    "cart.rs": (
        "struct Cart;\ntrait Priced {}\nimpl Cart {\n    pub fn total(&self) {}\n}\nfn main() {}\n",
        "struct Cart 1, trait Priced 2, impl Cart 3, method Cart.total 4, function main 6",
    ),
    "Cart.java": (
        "class Cart {\n  Cart() {}\n  int total() { return 1; }\n  enum Size { S }\n}\nrecord Item(int a) {}\n",
        "class Cart 1, method Cart.Cart 2, method Cart.total 3, "
        "enum Cart.Size 4, constant Cart.Size.S 4, record Item 6",
    ),
    "Cart.kt": (
        "class Cart {\n    fun total(): Int = 1\n}\ninterface Priced\nfun main() {}\n",
        "class Cart 1, method Cart.total 2, interface Priced 4, function main 5",
    ),
    "Cart.cs": (
        "class Cart {\n  public int Total() => 1;\n}\ninterface IPriced {}\n",
        "class Cart 1, method Cart.Total 2, interface IPriced 4",
    ),
    "cart.c": (
        "#define RATE 2\nstruct cart { int n; };\nint total(void);\nstatic char *name(int n)\n{\n\treturn 0;\n}\n",
        "macro RATE 1, struct cart 2, prototype total 3, function name 4",
    ),
    "cart.cpp": (
        "class Cart {\n  int size() { return 1; }\n};\nint Cart::total() const { return 1; }\n",
        "class Cart 1, method Cart.size 2, method Cart.total 4",
    ),
    "shop.hpp": (
        "class SHOP_API DB final : public Base {\n public:\n  DB();\n  virtual int Get() = 0;\n"
        "  int size GUARDED_BY(lock);\n};\nclass IO final {};\n",
        "class DB 1, prototype DB.DB 3, prototype DB.Get 4, variable DB.size 5, class IO 7",
    ),
    "ILog.cs": (
        "interface ILog {\n  int Size()\n#if NEW\n    => new Log()\n  .Size()\n#endif\n  ;\n  void Write()\n"
        "#if NEW\n  { }\n#else\n  ;\n#endif\n  void Close();\n}\n",
        "interface ILog 1, method ILog.Size 2, method ILog.Write 8, method ILog.Close 14",
    ),
    "Size.kt": ("val size: Int\n  get() {\n    val local = 1\n    return local\n  }\n", "variable size 1"),
    "Size.swift": ("var size: Int {\n  let local = 1\n  return local\n}\n", "variable size 1"),
    "cart.php": (
        "<?php\nclass Cart {\n  public function total() {}\n}\nfunction tax() {}\n",
        "class Cart 2, method Cart.total 3, function tax 5",
    ),
    "cart.rb": (
        "module Shop\n  class Cart\n    def empty?\n    end\n    def self.make; end\n  end\nend\n",
        "module Shop 1, class Shop.Cart 2, method Shop.Cart.empty? 3, method Shop.Cart.make 5",
    ),
    "Cart.swift": (
        "struct Cart {\n    func total() -> Int { 1 }\n}\nfunc main() {}\n",
        "struct Cart 1, method Cart.total 2, function main 4",
    ),
    "deploy": (
        "#!/bin/bash\nbuild() {\n  true\n}\nfunction ship { true; }\n",
        "function build 2, function ship 5",
    ),
    "Cart.vue": (
        "<template>\n  <p>function no() {}</p>\n</template>\n"
        '<script setup lang="ts">\nfunction total(): void {}\n</script>\n',
        "function total 5",
    ),
    "Cart.svelte": ("<h1>é</h1>\n<script>\n  function total() {}\n</script>\n", "function total 3"),
    "guide.md": ("# Shop\n```sh\n# not a heading\n```\n## Tax\n", "section Shop 1, section Tax 5"),
}


@pytest.mark.parametrize("path", SAMPLES)
def test_definitions_have_a_kind_an_owner_and_a_line(path):
    text, expected = SAMPLES[path]

    assert ", ".join(f"{each.kind} {each.qualified} {each.line}" for each in outline(path, text)) == expected


@pytest.mark.parametrize("path", SAMPLES)
def test_a_file_cut_off_anywhere_still_has_an_outline_within_its_lines(path):
    text = SAMPLES[path][0]
    for end in range(0, len(text), 3):
        lines = text[:end].split("\n")
        for each in outline(path, text[:end]):
            assert 1 <= each.first <= each.line <= each.last <= len(lines)
            assert each.signature(lines)


def test_a_signature_is_one_line_without_the_body():
    text = "def total(\n    prices,\n    rate={},\n) -> int:\n    return 1\n"

    assert outline("a.py", text)[0].signature(text.split("\n")) == "def total(prices, rate={}) -> int"


def test_a_function_passed_as_an_argument_has_its_own_signature():
    text = "items.forEach(function add(item) {\n  total += item\n})\n"

    assert outline("a.js", text)[0].signature(text.split("\n")) == "function add(item)"


def test_skipping_bodies_finds_what_a_full_parse_finds():
    text = 'def a():\n    s = """\ndef not_one():\n    pass\n"""\n'
    text += "\ndef b():\n    if 1:\n        def c(): pass\n\ndef d():\n    x\n"

    quick, full = outline("a.py", text), outline("a.py", text, parse("a.py", text))

    assert [each.as_row() for each in quick] == [each.as_row() for each in full]
    assert [each.name for each in quick] == ["a", "b", "c", "d"]


def test_reading_macros_off_finds_what_a_full_parse_finds():
    run = "#define A 1\n#define B(x) x /* b */\n\n#define C 3 // c\n#define D \\\n  4\n"
    text = f"/* Rates. */\n{run}/*\n#define X 1\n#define Y 2\n*/\nint total(void);\n{run}"

    quick, full = outline("a.h", text), outline("a.h", text, parse("a.h", text))

    assert [each.as_row() for each in quick] == [each.as_row() for each in full]
    assert "".join(each.name for each in quick) == "ABCDtotalABCD"
