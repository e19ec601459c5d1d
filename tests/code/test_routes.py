"""Asking for routes, their callers, and what must not count."""

from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from waypost.code.routes.patterns import Tree, variants
from waypost.code.routes.regexes import pattern_of

API = """\
from flask import Flask
app = Flask(__name__)

@app.get("/api/users/<int:user_id>")
def show(user_id): ...

@app.delete("/api/users/<int:user_id>")
def drop(user_id): ...

@app.get("/api/users/me")
def me(): ...

@app.route("/api/users", methods=["GET", "POST"])
def users(): ...

@app.get("/<path:page>")
def page(page): ...
"""


@pytest.fixture
def shop(repo):
    repo.write("api.py", API)
    return repo


def listed(repo, files):
    """Each route's method and URL, with its handler and where that is defined."""
    for path, text in files.items():
        repo.write(path, dedent(text).lstrip("\n"))
    answer = repo.json("routes")
    assert not answer["warnings"]
    found = {f"{each['method']} {each['url']}": each for each in answer["results"]}
    assert len(found) == len(answer["results"])
    return found


def defined_at(route):
    return f"{route['handler_path']}:{route['handler_line']}"


def handlers(repo, *query):
    return [each["handler"] for each in repo.json("routes", *query)["results"]]


def called(repo, *options):
    """For each calling line, the routes that it reaches."""
    found = {}
    for route in repo.json("routes", *options)["results"]:
        for caller in route["callers"]:
            found.setdefault(f"{caller['path']}:{caller['line']}", []).append(f"{route['method']} {route['handler']}")
    return found


def test_the_text_is_a_line_for_each_route_and_one_for_its_callers(shop):
    shop.write("web.js", "fetch('/api/users/me')\n")
    assert shop.run("routes", "users/me") == "GET /api/users/me  api.py:10  me\n  called from web.js:1\n"


def test_a_url_finds_its_routes_in_any_spelling(shop):
    for spelling in ("42", ":id", "{id}", "<id>", "[id]", "${user.id}", "7/?full=1"):
        assert handlers(shop, f"/api/users/{spelling}") == ["show", "drop", "page"]
    assert handlers(shop, "delete", "http://localhost:8000/api/users/42") == ["drop"]
    assert handlers(shop, "GET /api/users/me") == ["me", "page"]


def test_a_fragment_a_method_or_a_handler_finds_routes(shop):
    assert handlers(shop, "users/:x") == ["show", "drop"]
    assert handlers(shop, "/ME") == ["page", "me"]
    assert handlers(shop, "POST") == ["users"]
    assert handlers(shop, "drop") == ["drop"]
    assert shop.run("routes", "nowhere") == "Nothing found.\n"


def test_a_limit_says_what_it_left_out(shop):
    answer = shop.json("routes", "--limit", 2)
    assert (len(answer["results"]), answer["omitted"]) == (2, 4)


def test_each_request_goes_to_the_route_that_would_answer_it(shop):
    calls = {
        "fetch(`/api/users/${id}`)": ["GET show"],
        "fetch('/api/users/' + id, { method: 'DELETE' })": ["DELETE drop"],
        "axios.get('/api/users/me')": ["GET me"],
        "axios({ url: `${ROOT}/users?page=${page}`, method: 'post' })": ["POST users"],
        "client.delete<User>(`users/${id}`)": ["DELETE drop"],
        "$.ajax({ url: urls.user(3), type: 'GET' })": ["GET show"],
        "xhr.open('POST', `${process.env.HOST}/api/users`)": ["POST users"],
        "useSWR(mine ? '/api/users/me' : `/api/users${query}`)": ["GET me", "GET users"],
        "fetch('http://localhost:5000/api/users/7')": ["GET show"],
        "fetch('/api/users', options)": ["GET users", "POST users"],
        "fetch('https://other.example.com/api/users')": None,
        "fetch('/users/me')": None,
        "fetch(`${config.get('url')}api/users`)": ["GET users"],
        "http.get('users')": ["GET users"],
        "config.get('users')": None,
        "cache.get('/api/users')": None,
        "// fetch('/api/users')": None,
    }
    shop.write("web/client.ts", "export const ROOT = '/api'\nexport default axios.create({ baseURL: ROOT })\n")
    head = "import client, { ROOT } from './client'\nconst urls = { user: (id) => `${ROOT}/users/${id}` };\n"
    shop.write("web/app.ts", head + ";\n".join(calls))
    assert called(shop) == {f"web/app.ts:{line}": routes for line, routes in enumerate(calls.values(), 3) if routes}


def test_callers_are_found_in_components_and_templates(shop):
    shop.write("Me.vue", "<template><p>fetch('/api/users')</p></template>\n<script>\nfetch('/api/users/me')\n</script>")
    shop.write("templates/user.html", "<h1>{{ name }}</h1>\n<script>fetch('/api/users/{{ user.id }}')</script>\n")
    assert called(shop) == {"Me.vue:3": ["GET me"], "templates/user.html:2": ["GET show"]}


def test_lookalikes_are_not_routes(repo):
    repo.write(
        "jobs.py",
        "import flask, requests, respx\nfrom unittest import mock\n\n"
        "@mock.patch('/etc/x')\n@mock.patch('os.getcwd')\n@respx.get('/remote')\n"
        "def job(app):\n    app.get('/x')\n    pages.get('/x', None)\n    requests.post('/x', data)\n",
    )
    repo.write(
        "front.js",
        "import axios from 'axios'\nconst api = axios.create()\nconst instance = axios.create()\n"
        "api.post('/a', body)\ninstance.put('/a', user)\n$.get('/a', function () {})\n"
        "cache.get('/a', () => 1)\napp.get('/a', { params })\n// router.get('/a', handler)\n",
    )
    assert repo.json("routes")["results"] == []


def test_tests_are_read_only_when_asked(shop):
    shop.write("tests/test_api.py", "from flask import Flask\napp = Flask('t')\n@app.get('/t')\ndef fake(): ...\n")
    shop.write("tests/test_mount.py", "from api import app as real\napp = FastAPI()\napp.mount('/t', real)  # fastapi")
    shop.write("web.test.js", "fetch('/api/users/me')\n")
    answer = shop.json("routes")
    assert not [each for each in answer["results"] if each["url"].startswith("/t")]
    assert "--all reads them" in shop.run("routes", "fake")
    assert handlers(shop, "--all").index("fake") > handlers(shop, "--all").index("page")
    assert (called(shop), called(shop, "--all")) == ({}, {"web.test.js:1": ["GET me"]})


def test_a_changed_prefix_shows_in_the_next_answer(repo):
    repo.write("main.js", "import { ROOT } from './root'\nconst app = express()\napp.get(`${ROOT}/a`, show)\n")
    for root in ("/v1", "/v2"):
        repo.write("root.js", f"export const ROOT = '{root}'\n")
        assert repo.json("routes")["results"][0]["url"] == f"{root}/a"


def test_a_long_chain_keeps_its_prefix(repo):
    chain = "".join(f"\n.get('/{n}', show)" for n in range(100))
    repo.write("main.js", f"const api = express.Router(){chain}\nexpress().use('/api', api)\n")
    assert [each["url"] for each in repo.json("routes")["results"]] == [f"/api/{n}" for n in range(100)]


def test_circles_end(repo):
    repo.write("urls.py", "urlpatterns = [path('a/', include('a.urls')), path('', include('urls')), path('x', v)]")
    repo.write("a/urls.py", "urlpatterns = [path('back/', include('urls')), path('y', v)]")
    repo.write("a.js", "import { b } from './b'\nexport const a = b + b\napp.get('/c' + a, show)\n")
    repo.write("b.js", "import { a } from './a'\nexport const b = a + a\nexport * from './b'\n")
    urls = [each["url"] for each in repo.json("routes")["results"]]
    assert {"/x", "/a/y"} < set(urls)
    assert len(urls) < 6


def test_mounts_that_multiply_are_cut_with_a_warning(repo):
    layers = [f"r{n}.use('/a', r{n + 1}); r{n}.use('/b', r{n + 1})" for n in range(40)]
    made = [f"const r{n} = express.Router()" for n in range(41)]
    repo.write("deep.js", "\n".join([*made, *layers, "r40.get('/end', show)"]))
    answer = repo.json("routes")
    assert len(answer["results"]) == 64
    assert "deep.js" in answer["warnings"][0]


def test_broken_and_odd_files_leave_the_rest_alone(shop):
    shop.write("broken.py", "from flask import *\n@app.route(\ndef (:\nurlpatterns = [path(, include(]\n")
    shop.write("nested.js", "app.use(" + "express(\n" * 3000 + ")" * 3001)
    shop.write("config/routes.rb", "namespace :a do\n" * 2000 + "end\n" * 1999 + "resources\nget\nmount\nscope")
    shop.write("routes/web.php", b"<?php Route::get(); Route::resource('\xff'); Route::group(; Route::match([]);")
    shop.write("brackets.js", "fetch('/api" + "(/a)" * 400 + "')")
    shop.write("a.go", "package a\nfunc f( { mux.HandleFunc( ; r.Group() }")
    shop.write("A.java", "@RestController @RequestMapping(value=) class { @GetMapping( void }")
    shop.write("crlf.py", "\ufeff" + API.replace("/api/", "/crlf/").replace("\n", "\r\n"))
    assert handlers(shop, "/api/users/me")[0] == handlers(shop, "/crlf/users/me")[0] == "me"


@given(st.text("/{}<>[]():*?$.\\|^#%+aP1", max_size=60))
def test_any_text_is_a_pattern_that_can_be_looked_up(text):
    tree = Tree([text, pattern_of(text), "/*"])
    assert all(2 in tree.matches(segments) for segments in variants(text))


@pytest.mark.parametrize(
    ("pattern", "fits", "does_not"),
    [
        ("/top(/:length(/page/:page))", "/top/1w", "/top/1w/page"),
        ("/photos/{page?}", "/photos", "/photos/1/2"),
        ("/docs/[[...slug]]", "/docs/a/b", "/doc"),
        ("/files/{path...}", "/files/a/b.txt", "/file/a"),
        ("/users{/:id}", "/users", "/users/1/2"),
        ("/items/{id:[0-9]+}", "/items/12", "/items/new"),
        ("/codes/{code:[a-z]{3}}", "/codes/abc", "/codes"),
        ("/badge/<tag>.<format>", "/badge/a.svg", "/badge/a"),
        ("/stories/:id", "/stories/1.json", "/stories"),
        ("/jobs/{id}:cancel", "/jobs/1:cancel", "/jobs/1"),
    ],
)
def test_patterns_fit_as_their_frameworks_would(pattern, fits, does_not):
    tree = Tree([pattern])
    assert tree.matches(variants(fits)[0])
    assert not tree.matches(variants(does_not)[0])
