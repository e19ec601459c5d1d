import pytest

from tests.guard.made_up import KINDS, filled
from waypost.base.project import Project
from waypost.guard.change import Change
from waypost.guard.findings import CRITICAL, NOTE, Finding
from waypost.guard.lessons import propose_gotcha
from waypost.guard.secrets import new_secrets, secrets_in
from waypost.guard.suppression import is_suppressed

TOKEN = filled("ghp_<a36>")
LEAK = f'token = "{TOKEN}"\n'


def places(findings):
    return [(each["path"], each["line"]) for each in findings["results"]]


def added(*changes):
    return [(each.path, each.line) for each in new_secrets(Project("."), [Change(*each) for each in changes])]


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_one_critical_finding_in_a_scan_and_in_a_change(kind):
    text = f"# café\n{filled(KINDS[kind])}\n"
    assert [(each.line, each.severity) for each in secrets_in("app/settings.py", text)] == [(2, "critical")]
    assert added(("app/settings.py", "# café\n", text)) == [("app/settings.py", 2)]


@pytest.mark.parametrize(
    ("path", "template"),
    [
        (".env", "DB_PASSWORD=<a18>"),
        ("deploy.yml", "  admin_password: <a18>"),
        ("client.py", 'headers = {"Authorization": "Bearer <a40>"}'),
        ("keys.py", 'SIGNING_KEY = b"<a32>"'),
        ("web.config", "Server=db;User Id=sa;Password=<a18>;"),
        ("client.js", 'connect("acme_live_<a40>")'),
        ("db.go", 'dbPassword := "<a18>"'),
        ("config.php", "'password' => 'Winter<d4>!',"),
        ("Client.java", 'String apiKey = "<h32>";'),
        ("app.properties", "cache.url=redis://:<a18>@cache:6379"),
    ],
)
def test_a_value_is_known_by_what_stands_before_it(path, template):
    assert [each.severity for each in secrets_in(path, filled(template))] == ["critical"]


@pytest.mark.parametrize(
    "template",
    [
        'password = os.environ["DB_PASSWORD_2"]',
        "password = base64Encoded2Value",
        'password = "changeme"',
        'API_KEY = "your-api-key-goes-here-2"',
        'key = "AKIA' + 'IOSFODNN7EXAMPLE"',
        'token = "ghp_' + "x" * 36 + '"',
        'url = "postgres://postgres:postgres@localhost:5432/shop"',
        'url = f"postgres://{user}:{password}@db.shop.io/shop"',
        'url = "postgres://shop:${DB_PASSWORD}@db.shop.io/shop"',
        'password = "$2b$12$<a53>"',
        'api_key = "EJ[1:<b43>=:<b32>]"',
        'price = "price_<a24>"',
        'url = "http://localhost:#{@port}/login"',
        'commit = "<h40>"',
        'cache_key = "<h32>"',
        'public_key = "<b44>"',
        'token = "oauth2_refresh_token_v2"',
    ],
)
def test_names_samples_and_hashes_are_not_secrets(template):
    assert secrets_in("app/settings.py", filled(template)) == []


def test_in_tests_only_a_providers_format_blocks():
    text = filled('password = "<a20>"\n') + LEAK
    assert [each.severity for each in secrets_in("tests/test_login.py", text)] == ["important", "critical"]


def test_guard_names_the_place_and_never_the_value(repo):
    repo.write("src/pay.py", f"\ufeffimport os\r\n\r\n{LEAK}")
    found = repo.json("guard", status=1, cwd="src")
    assert places(found) == [("src/pay.py", 3)]
    assert found["results"][0]["rule"] == "secret/github-pat"
    assert TOKEN[4:10] not in str(found) + repo.run("guard", status=1)


def test_files_of_secrets_are_scanned_unless_ignored(repo):
    repo.write(".gitignore", "local/\n")
    for folder in ("local", "deploy"):
        repo.write(f"{folder}/.env", f"TOKEN={TOKEN}\n")
        repo.write(f"{folder}/server.pem", filled(KINDS["rsa key"]))
    repo.write("app.min.js", LEAK)
    repo.write(".waypost/pages/run.md", LEAK)
    expected = [(".waypost/pages/run.md", 1), ("deploy/.env", 1), ("deploy/server.pem", 1)]
    assert places(repo.json("guard", status=1)) == expected
    assert "local/.env is not scanned" in repo.run("guard", "local/.env")
    assert "app.min.js: minified" in repo.run("guard", "app.min.js")


def test_paths_narrow_the_scan_and_a_wrong_one_is_refused(repo):
    repo.write("src/pay.py", LEAK)
    assert repo.run("guard", "cart.py") == "Nothing found in 1 file.\n"
    assert "does not exist" in repo.refusal("guard", "scr")


def test_a_large_tree_is_scanned_whole_and_a_limit_keeps_what_blocks(repo):
    for number in range(1600):
        repo.write(f"src/m{number}.py", "pass\n")
    repo.write("docs/login.md", filled('password = "<a20>"'))
    repo.write("src/z.py", LEAK)
    found = repo.json("guard", "--limit", 1, status=1)
    assert (places(found), found["omitted"]) == ([("src/z.py", 1)], 1)


@pytest.mark.parametrize(
    ("text", "line", "expected"),
    [
        ("a  # waypost-ignore", 1, True),
        ("// Waypost-Ignore: made up\r\na", 2, True),
        ("<!--waypost-ignore-->\na", 2, True),
        ("# waypost-ignore\n\na", 3, False),
        ("a\n# waypost-ignore", 1, False),
        ("\n" * 4 + "# waypost-ignore-file\n\n\na", 8, True),
        ("\n" * 5 + "# waypost-ignore-file\na", 7, False),
    ],
)
def test_suppression(text, line, expected):
    assert is_suppressed(text, line) == expected


def test_a_secret_that_only_moved_is_not_new():
    assert added(("a.py", LEAK, f"import os\nif os:\n    key = '{TOKEN}'\n")) == []
    assert added(("a.py", LEAK, None), ("b.py", None, f"key = '{TOKEN}'\n")) == []
    assert added(("a.py", LEAK, LEAK + filled('other = "ghp_<a36>"\n'))) == [("a.py", 2)]


def test_a_key_replaced_between_its_old_first_and_last_lines_is_new():
    assert added(("a.pem", filled(KINDS["rsa key"], 1), filled(KINDS["rsa key"], 2))) == [("a.pem", 1)]


def test_a_change_honours_suppression_and_skips_minified_files():
    assert added(("a.py", "# waypost-ignore\n", f"# waypost-ignore\n{LEAK}"), ("a.min.js", None, LEAK)) == []


@pytest.mark.parametrize("verdict", ["approve", "reject"])
def test_a_blocked_secret_is_proposed_once(repo, verdict):
    project = Project(str(repo.root))
    for text in (LEAK, f"\n{LEAK}{LEAK}"):
        repo.write("pay.py", text)
        propose_gotcha(project, secrets_in("pay.py", text))
    (proposal,) = repo.json("review", "list")["results"]
    assert proposal["kind"] == "gotcha"
    assert "pay.py" in proposal["text"] and TOKEN[4:10] not in str(proposal)
    repo.run("review", verdict, proposal["id"])
    propose_gotcha(project, secrets_in("pay.py", LEAK))
    assert repo.json("review", "list")["results"] == []


def test_only_what_blocks_is_proposed(repo):
    project = Project(str(repo.root))
    propose_gotcha(project, [Finding("cart.py", 1, "advice", NOTE, "Prefer sums")])
    propose_gotcha(project, [Finding("cart.py", 1, "rule", CRITICAL, "Never call eval")])
    assert [each["text"] for each in repo.json("review", "list")["results"]] == [
        "A change to cart.py was blocked: Never call eval"
    ]
