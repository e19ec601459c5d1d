import base64
import io
import os
import sys

import pytest
from PIL import Image

from tests.scratch import AGENT
from waypost.assets import converting
from waypost.assets.drawing import draw
from waypost.assets.sizing import Wish
from waypost.base.errors import Refused

RED = (255, 0, 0, 255)
FILL = '<rect width="100%" height="100%" fill="red"/>'


def svg(body=FILL, size='viewBox="0 0 40 20"', head=""):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink"'
    return f"{head}<svg {spaces} {size}>{body}</svg>".encode()


def png(mode="RGBA", size=(40, 20), colour=RED):
    file = io.BytesIO()
    Image.new(mode, size, colour).save(file, "png")
    return file.getvalue()


def wish(**given):
    return Wish(**dict.fromkeys(("width", "height", "scale", "size", "multi")) | given)


def drawn(content, form="png", **given):
    return Image.open(io.BytesIO(draw(content, form, wish(**given))[0]))


@pytest.mark.parametrize("content", [svg(), png()], ids=["svg", "png"])
@pytest.mark.parametrize(
    ("given", "size"),
    [
        ({}, (40, 20)),
        ({"width": 80}, (80, 40)),
        ({"height": 5}, (10, 5)),
        ({"scale": 1.5}, (60, 30)),
        ({"width": 30, "height": 30}, (30, 30)),
    ],
)
def test_the_shape_is_kept_unless_both_sides_are_given(content, given, size):
    picture = drawn(content, **given)
    assert picture.size == size
    assert picture.getcolors() == [(size[0] * size[1], RED)]


def test_an_svg_as_people_save_it_is_drawn():
    assert drawn(svg(size='width="1in" height="12.7mm"')).size == (96, 48)
    assert drawn(svg().decode().encode("utf-16")).getpixel((0, 0)) == RED
    assert drawn(f'<svg viewBox="0,0,4,4">{FILL}</svg>'.encode("utf-8-sig")).getpixel((0, 0)) == RED
    illustrated = svg(FILL.replace("red", "&c;"), head='<!DOCTYPE svg [<!ENTITY c "red">]>')
    assert drawn(illustrated).getpixel((0, 0)) == RED
    reused = '<defs><rect id="r" width="40" height="20"/></defs><style>rect{fill:red}</style><use x:href="#r"/>'
    assert drawn(svg(reused), "webp").convert("RGBA").getpixel((0, 0)) == RED


def test_sixteen_bit_grey_stays_grey():
    assert drawn(png("I;16", colour=128 * 257)).getpixel((0, 0)) == (128, 128, 128, 255)


def test_only_embedded_pictures_are_loaded(tmp_path):
    def showing(target):
        return svg(f'<image width="40" height="20" x:href="{target}"/>')

    (tmp_path / "private.png").write_bytes(png())
    outside = showing(tmp_path / "private.png")
    filtered = f'<filter id="f"><feImage href="{tmp_path}/private.png"/></filter><rect width="40" height="20" '
    nested = showing("data:image/svg+xml;base64," + base64.b64encode(outside).decode())
    for content in (outside, nested, svg(filtered + 'filter="url(#f)"/>')):
        assert drawn(content).getbbox() is None
        assert "left out" in draw(content, "png", wish())[2][0]
    assert drawn(showing("data:image/png;base64," + base64.b64encode(png()).decode())).getpixel((20, 10)) == RED


@pytest.mark.parametrize(
    ("content", "given", "cause"),
    [
        (b"", {}, "well-formed"),
        (b"<html/>", {}, "not an SVG"),
        (png()[:50], {}, "damaged"),
        (svg(size=""), {}, "no size"),
        (svg(size='width="99999" height="9"'), {}, "over the limit"),
        (svg(), {"width": 16000}, "over the limit"),
        (png("1", (17000, 1), 0), {}, "over the limit"),
        (svg("<g>" * 300 + "</g>" * 300), {}, "nest"),
        (svg("&a;", head='<!DOCTYPE svg [<!ENTITY a SYSTEM "note.txt">]>'), {}, "refers to a file"),
        (svg("&b;", head='<!DOCTYPE svg [<!ENTITY a "x"><!ENTITY b "&a;&a;">]>'), {}, "another entity"),
        (svg("&a;" * 4000, head=f'<!DOCTYPE svg [<!ENTITY a "{"x" * 4000}">]>'), {}, "expand"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_with_its_cause(content, given, cause):
    with pytest.raises(Refused, match=cause):
        drawn(content, **given)


@pytest.mark.parametrize("given", [{"width": 0}, {"scale": float("nan")}, {"size": 9, "scale": 2}, {"multi": True}])
def test_senseless_options_are_refused(given):
    with pytest.raises(Refused):
        wish(**given).check(is_icon=False)


def test_a_missing_extra_names_its_install_command(tmp_path, monkeypatch):
    (tmp_path / "a.svg").write_bytes(svg())
    monkeypatch.setitem(sys.modules, "resvg_py", None)
    with pytest.raises(Refused, match=r"pip install 'waypost\[images\]'"):
        converting.convert(None, None, str(tmp_path), "a.svg", "a.png", wish())


def test_a_person_makes_a_favicon_outside_any_project(plain_repo, tmp_path):
    (tmp_path / "logo.png").write_bytes(png())
    plain_repo.run("convert", "logo.png", "favicon.ICO", "--multi", cwd="..")
    icon = Image.open(tmp_path / "favicon.ICO")
    assert icon.ico.sizes() == {(side, side) for side in (16, 32, 48, 64, 128, 256)}
    assert icon.ico.getimage((32, 32)).getbbox() == (0, 8, 32, 24)


def test_a_failure_loses_neither_file(plain_repo):
    plain_repo.write("broken.svg", "<svg")
    os.link(plain_repo.write("logo.png", png()), plain_repo.root / "same.png")
    before = plain_repo.tree()
    assert "broken.svg" in plain_repo.refusal("convert", "broken.svg", "logo.png")
    assert "input itself" in plain_repo.refusal("convert", "logo.png", "same.png")
    assert plain_repo.tree() == before


def test_an_agent_stays_among_the_files_that_it_may_edit(repo, tmp_path):
    repo.write("art/logo.svg", svg())
    (tmp_path / "other.svg").write_bytes(svg())
    (repo.root / "away").symlink_to(tmp_path)
    (repo.root / "hook.png").symlink_to(".husky/a.png")
    assert "outside the project" in repo.refusal("convert", "away/other.svg", "a.png", env=AGENT)
    assert "outside the project" in repo.refusal("convert", "art/logo.svg", "away/a.png", env=AGENT)
    assert "does not write it" in repo.refusal("convert", "art/logo.svg", "hook.png", env=AGENT)
    done = repo.json("convert", "logo.svg", "new/logo.png", "--width", 8, env=AGENT, cwd="art")
    assert (done["path"], done["sizes"]) == ("art/new/logo.png", [[8, 4]])
    assert Image.open(repo.root / done["path"]).getpixel((0, 0)) == RED
