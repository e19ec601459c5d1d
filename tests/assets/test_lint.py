import pytest

from waypost.assets.linting import lint
from waypost.base.project import Project
from waypost.code.paths import PathFilter

PAGE = """\
<!doctype html>
<link rel="stylesheet" href="css/site.css?v=2">
<script src="app.js"></script>
<!-- <img src="old.png" id="total"> -->
<img alt="été"
     srcset="img/my%20logo.png 1x, img/logo@2x.png 2x">
<label for="email">Email</label><input name="email" aria-describedby="hint advice">
<p id="hint"><a href="#prices">Prices</a> <a href="#top">Up</a> <a href="about.html">About</a>
<script>
  document.querySelector("#basket .row")
</script>
"""
STYLES = """\
@import "theme.css";
/* a { background: url(old.png); --gap: 0 } */
:root { --ink: black }
a { color: var(--ink); margin: var(--gap); padding: var(--pad, 0); content: "url(no.png) var(--no)" }
b { background: url(../img/gone.png), url("../img/my logo.png"), url(data:image/png;base64,AAAA) }
"""
SCRIPT = """\
import "./cart.js";
import "./gone.js";
// document.getElementById("old")
const total = document.getElementById("total"), hint = $("#hint");
"""


def found(repo, files):
    for path, text in files.items():
        repo.write(path, text)
    project = Project(str(repo.root))
    listing = lint(project, PathFilter(project, project.root, []), with_all=False, limit=99)
    return [each.target for each in listing.results]


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_each_broken_reference_comes_with_its_line(plain_repo, saved):
    files = {"index.html": PAGE, "css/site.css": STYLES, "js/app.js": SCRIPT, "js/cart.ts": "", "img/my logo.png": ""}
    for path, text in files.items():
        plain_repo.write(path, saved(text))
    assert plain_repo.run("app", "lint", status=1).splitlines() == [
        "css/site.css:1: missing-file: theme.css",
        "css/site.css:4: undefined-variable: --gap",
        "css/site.css:5: missing-file: ../img/gone.png",
        "index.html:3: missing-file: app.js",
        "index.html:6: missing-file: img/logo@2x.png",
        "index.html:7: unknown-id: advice",
        "index.html:7: unknown-id: email",
        "index.html:8: missing-file: about.html",
        "index.html:8: unknown-id: prices",
        "index.html:10: unknown-id: basket",
        "js/app.js:2: missing-file: ./gone.js",
        "js/app.js:4: unknown-id: total",
    ]


def test_a_path_narrows_the_report_but_not_the_definitions(plain_repo):
    plain_repo.write("index.html", PAGE)
    plain_repo.write("js/app.js", SCRIPT)
    plain_repo.write("js/fine.js", '$("#hint")')
    assert plain_repo.run("app", "lint", "js/fine.js") == "Nothing found.\n"
    answer = plain_repo.json("app", "lint", "js", "--limit", 1, status=1)
    assert answer["results"] == [{"path": "js/app.js", "line": 1, "rule": "missing-file", "target": "./cart.js"}]
    assert answer["omitted"] == 2


SOUND = {
    "jinja": {"a.html": '<img src="{{ url_for("static", filename="a.png") }}">{# <img src="b.png"> #}'},
    "django": {"a.html": '{% comment %}<img src="b.png">{% endcomment %}<label for="id_email">{{ form.as_p }}'},
    "blade": {"a.blade.php": "<label for=\"city\">@include('field', ['name' => 'city'])"},
    "erb": {"a.html.erb": '<label for="user_email"><%= f.text_field :email %><img src="<%= logo %>.png">'},
    "jsx": {"a.jsx": 'const a = <><label htmlFor="zip"/><Field id="zip"/><img src={logo}/></>'},
    "vue": {"a.vue": '<template><label for="row-1"/><i :id="`row-${n}`" :style="{\'--w\': w}"/></template>'}
    | {"a.css": "i { width: var(--w) }"},
    "set by script": {"a.js": 'a.id = "x"; b.innerHTML = `<p id="y">`; $("#x"); $("#y"); s.setProperty("--h", 1)'}
    | {"a.css": "i { height: var(--h) }"},
    "routes": {"a.html": '<a href="/users/1"><a href="login"><a href="#/inbox"><script src="/config.js"></script>'}
    | {"app.py": '@app.get("/config.js")\ndef config(): ...'},
    "roots": {"views/a.html": '<img src="/logo.png"><img src="/static/img/b.png">', "package.json": "{}"}
    | {"public/logo.png": "", "public/img/b.png": ""},
    "built": {"a.html": '<html><script src="dist/a.js"></script><img src="made/a.png"><link rel=stylesheet href=m.css>'}
    | {".gitignore": "made/\n", "m.scss": "// url(a.png)\na { --#{$prefix}gap: 0; top: var(--ui-gap) }"},
    "dependency": {"a.js": 'import "@acme/ui/styles.css"', "styles.css": "a { color: var(--brand) }"},
    "tailwind": {"a.css": '@import "tailwindcss"; a { color: var(--color-red-500) }'},
    "plugin": {"tailwind.config.js": 'require("daisyui")', "a.css": "a { color: var(--bc) }"},
    "tests": {"a.js": "", "tests/a.js": 'import "./absent.js"'},
}


@pytest.mark.parametrize("files", SOUND.values(), ids=SOUND)
def test_what_could_be_right_is_not_reported(plain_repo, files):
    assert found(plain_repo, files | {"index.html": '<!doctype html><img src="gone.png">'}) == ["gone.png"]


def test_beside_a_foreign_stylesheet_only_slips_are_reported(plain_repo):
    page = '<html><link rel="stylesheet" href="https://cdn.example.com/kit.css">'
    styles = "a { --main-colour: red; --gray-100: red; top: var(--main-color) var(--gray-200) var(--kit) }"
    assert found(plain_repo, {"index.html": page, "a.css": styles}) == ["--main-color"]
    assert "may define them: --gray-200, --kit." in plain_repo.run("app", "lint", status=1)


def test_a_whole_page_cannot_use_the_ids_of_another(plain_repo):
    assert found(plain_repo, {"a.html": '<html><a href="#faq">', "b.html": '<html><p id="faq">'}) == ["faq"]


def test_templates_are_still_checked(plain_repo):
    files = {"templates/a.html": '{% block a %}<img src="/static/gone.png"><a href="#faq">', "static/a.png": ""}
    assert found(plain_repo, files) == ["/static/gone.png", "faq"]
