"""A claim notices when the code makes it false, from its text and path alone."""

import json

import pytest

from tests.scratch import Repo

UPLOAD = '''\
import time

RETRIES = 3


def upload(file, timeout=30):
    """Send a file."""
    size = len(file)
    log("starting", size)
    for attempt in range(RETRIES):
        reply = send(file, timeout)
        if reply.status < 500:
            return reply
        time.sleep(attempt)
    raise UploadFailed("the server kept failing")


def checksum(file):
    return sha256(file).hexdigest()
'''


@pytest.fixture
def claim(repo):
    repo.write("src/upload.py", UPLOAD)
    key = repo.remember("Uploads retry 3 times while the reply's status is 500 or more", "--path", "src/upload.py")
    repo.commit("Add uploads")
    return key


def test_remember_shows_what_the_claim_rests_on(repo):
    repo.write("src/upload.py", UPLOAD)

    shown = repo.run("remember", "Uploads retry 3 times", "--path", "src/upload.py")

    assert "verified" in shown
    assert "RETRIES = 3" in shown
    assert "sha256" not in shown


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("import time", "\ufeff# A header.\nimport os\nimport time"),
        ("range(RETRIES):", "range(\n        RETRIES,\n    ):  # not RETRIES + 1"),
        ("Send a file.", "Retry 5 times."),
        ("file, timeout=30)", "file: bytes, timeout: int = 30) -> Reply"),
        ("RETRIES = 3", "RETRIES: int = 3"),
        ("reply", "answer"),
        ("attempt", "number"),
        ('"starting"', "'beginning'"),
        ("the server kept failing", "we could not get it through"),
        ("sha256", "md5"),
        ("    size = len(file)\n", "    size = len(file)\n    count(size)\n"),
        ("def upload(", "def push("),
        ("        if reply.status < 500:", "        status = reply.status\n        if status < 500:"),
    ],
)
def test_a_change_that_does_not_bear_on_the_claim_changes_nothing(repo, claim, old, new):
    repo.replace("src/upload.py", old, new)

    assert repo.status_of(claim) == "verified"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("RETRIES = 3", "RETRIES = 5"),
        ("range(RETRIES)", "range(RETRIES + 1)"),
        ("range(RETRIES)", "range(1)"),
        ("status < 500", "status < 400"),
        ("status < 500", "status <= 500"),
        ("if reply.status", "if not reply.status"),
        ("        if reply.status < 500:\n            return reply\n", "        return reply\n"),
    ],
)
def test_a_relevant_change_is_shown_and_reverting_heals(repo, claim, old, new):
    repo.replace("src/upload.py", old, new)

    (memory,) = repo.json("verify", status=1)["results"]
    assert memory["status"] == "recheck"
    assert any(line.startswith("- ") and old.strip().partition("\n")[0] in line for line in memory["diff"])

    repo.git("checkout", ".")
    assert repo.status_of(claim) == "verified"


def test_every_read_checks_and_labels(repo, claim):
    session = repo.session("a")
    session.prompt("Tidy things")
    session.read("src/upload.py")

    told = session.edit("src/upload.py", UPLOAD.replace("= 3\n", "= 5\n"))

    assert "after this edit, these memories are in doubt" in told
    assert "- RETRIES = 3\n    + RETRIES = 5" in told
    assert session.edit("src/upload.py", "\n" + repo.read("src/upload.py")) == ""
    for shown in (repo.run("recall", "uploads"), repo.run("resume"), repo.session("b").read("src/upload.py")):
        assert "[convention, recheck: RETRIES changed at src/upload.py:4] Uploads retry" in shown
    assert repo.git("status", "--porcelain") == " M src/upload.py\n"


def test_moved_code_is_followed_even_in_two_steps(repo, claim):
    (repo.root / "src/upload.py").unlink()
    assert repo.status_of(claim) == "stale"

    repo.write("net/client.py", UPLOAD.replace("RETRIES = 3", "from net.limits import RETRIES"))
    repo.write("net/limits.py", "RETRIES = 3\n")
    assert repo.status_of(claim) == "verified"
    assert "Uploads retry" in repo.session("a").read("net/client.py")

    repo.write("net/limits.py", "RETRIES = 4\n")
    assert repo.status_of(claim) == "recheck"


def test_a_copy_in_a_test_is_not_where_code_moved_to(repo, claim):
    (repo.root / "src/upload.py").unlink()
    repo.write("tests/old_upload.py", UPLOAD)

    assert repo.status_of(claim) == "stale"


def test_a_unique_name_needs_no_path_and_is_stale_once_gone(repo):
    repo.write("src/upload.py", UPLOAD)
    key = repo.remember("`checksum` uses SHA256")
    assert "uses SHA256" in repo.session("a").read("src/upload.py")

    repo.replace("src/upload.py", "def checksum", "# was checksum\ndef digest")

    assert repo.json("memory", "show", key)["reason"] == "checksum is gone"


def test_a_constant_in_another_file_is_anchored_too(repo):
    repo.write("settings.py", "MAX_RETRIES = 3\n")
    repo.write("a.py", "import settings\ndef upload():\n    for _ in range(settings.MAX_RETRIES):\n        send()\n")
    key = repo.remember("Uploads retry three times", "--path", "a.py")

    repo.write("settings.py", "MAX_RETRIES = 9\n")

    assert repo.status_of(key) == "recheck"


def test_a_value_that_is_given_a_name_is_still_watched(repo):
    repo.write("a.py", "def upload():\n    for _ in range(3):\n        retry()\n")
    key = repo.remember("Uploads retry 3 times", "--path", "a.py")

    repo.write("a.py", "MOST = 3\ndef upload():\n    for _ in range(MOST):\n        retry()\n")
    assert repo.status_of(key) == "verified"
    repo.replace("a.py", "= 3", "= 4")
    assert repo.status_of(key) == "recheck"


def test_swapping_two_variables_is_no_rename(repo):
    repo.write("a.py", "def margin(order):\n    price = order.gross\n    cost = order.net\n    return price - cost\n")
    key = repo.remember("The margin is price less cost", "--path", "a.py")

    repo.replace("a.py", "price - cost", "cost - price")

    assert repo.status_of(key) == "recheck"


@pytest.mark.parametrize(
    ("path", "text", "same"),
    [
        ("a.toml", "[pool]\nsize = 20\nname = 'x'\n", 'pool = { name = "y", size = 20 } # 30\n'),
        ("a.json", '{"pool": {"size": 20, "name": "x"}}', '{\n "pool": {\n  "name": "y",\n  "size": 20\n }\n}'),
        ("a.yml", "pool:\n  size: 20\n  name: x\n", "# 30\npool: {name: y, size: 20}\n"),
        ("a.ini", "[pool]\nsize = 20\nname = x\n", "[pool]\nname = y\nsize=20 ; or 30\n"),
        ("a.md", "# Notes\n\nThe pool size is 20. Ask first.\n", "# Notes\n\nThe pool\nsize is 20.\nAsk Ada.\n"),
        (
            "a.ts",
            "export const make = () => new Pool({size: 20, name: 'x'})",
            'export const make = (): Pool =>\n  new Pool({\n    "size": 20,\n    name: "x",\n  });',
        ),
        (
            "a.go",
            "package a\nfunc Pool() P {\n\tsize := 20\n\treturn New(size)\n}\n",
            "package a\n// Pool.\nfunc Pool() P {\n\tn := 20\n\treturn New(n)\n}\n",
        ),
        (
            "a.rs",
            "fn pool() -> P {\n    let size = 20;\n    P::new(size)\n}\n",
            "/// 30\nfn pool() -> P { let size = 20; P::new(size) }\n",
        ),
        (
            "A.java",
            "class A { P pool() { int size = 20; return new P(size); } }",
            "class A {\n  P pool() {\n    int size = 20; // 30\n    return new P(size);\n  }\n}",
        ),
    ],
)
def test_settings_prose_and_other_languages_are_anchored(repo, path, text, same):
    repo.write(path, text)
    key = repo.remember("The pool size is 20", "--path", path)

    repo.write(path, same)
    assert repo.status_of(key) == "verified"
    repo.write(path, same.replace("20", "25"))
    assert repo.status_of(key) == "recheck"


def test_a_claim_that_no_code_bears_on_stays_unverified(repo):
    assert repo.status_of(repo.remember("Ask finance before a release", "--path", "cart.py")) == "unverified"


def test_a_fresh_shallow_clone_can_verify(repo, claim, tmp_path):
    repo.replace("src/upload.py", "RETRIES = 3", "RETRIES = 5")
    repo.commit("Retry more")
    repo.git("clone", "--depth=1", f"file://{repo.root}", tmp_path / "clone")

    assert Repo(tmp_path / "clone", repo.home).json("verify", status=1)["results"][0]["diff"] == [
        "- RETRIES = 3",
        "+ RETRIES = 5",
    ]


def test_confirming_keeps_the_older_anchors_and_the_hand_edits(repo, claim):
    file = repo.json("memory", "show", claim)["file"]
    repo.replace(file, "kind:", "# Ada's note\nreviewed-in: 12\nkind:")
    repo.replace("src/upload.py", "status < 500", "status <= 499")

    assert repo.json("memory", "confirm", claim)["status"] == "verified"
    assert "# Ada's note\nreviewed-in: 12\n" in repo.read(file)
    repo.git("checkout", "src")
    assert repo.status_of(claim) == "verified"


def test_no_secret_or_ignored_line_reaches_a_memory_or_a_diff(repo):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3"
    repo.write(".gitignore", "local.py\n")
    repo.write("local.py", "POOL_SIZE = 20\n")
    repo.write("a.py", f"def connect():\n    return Pool(size=20, key='{token}')\n")
    key = repo.remember("The pool size is 20", "--path", "a.py", "--path", "local.py")

    assert token not in (stored := repo.read(repo.json("memory", "show", key)["file"]))
    assert "POOL_SIZE" not in stored
    repo.replace("a.py", "size=20", "size=21")
    assert token not in repo.run("verify", status=1)


def test_a_secret_beside_its_name_does_not_reach_a_memory(repo):
    repo.write("pod.yml", "env:\n- name: DB_PASSWORD\n  value: s3cr3tValue99\n- name: POOL_SIZE\n  value: 20\n")

    kept = repo.json("remember", "The env has a value for DB_PASSWORD, and POOL_SIZE is 20", "--path", "pod.yml")

    assert "s3cr3t" not in repo.read(kept["file"])
    repo.replace("pod.yml", "20", "25")
    assert repo.json("memory", "show", kept["id"])["diff"] == ['- env.POOL_SIZE = "20"', '+ env.POOL_SIZE = "25"']


def test_a_file_that_git_saw_renamed_keeps_its_unanchored_memories(repo):
    rule = repo.remember("Ask Ada before a change", "--level", "ask-first", "--path", "cart.py")
    pattern = repo.remember("Nothing is evaluated", "--absent", "eval($$$)", "--path", "cart.py")
    repo.commit("Remember")
    (repo.root / "cart.py").rename(repo.root / "basket.py")
    assert (repo.status_of(rule), repo.status_of(pattern)) == ("stale", "stale")

    repo.commit("Rename")
    assert repo.status_of(pattern) == "verified"
    repo.git("mv", "basket.py", "bag.py")

    assert {each["id"]: each["paths"] for each in repo.json("verify")["results"]} == {
        rule: ["bag.py"],
        pattern: ["bag.py"],
    }
    assert "Ask Ada" in repo.session("a").read("bag.py")
    assert 'paths: ["bag.py"]' in repo.read(repo.json("memory", "confirm", rule)["file"])


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def pool():\n    size = 20\n" + "".join(f"    v{n} = f(x)\n" for n in range(25_000))),
        ("a.json", json.dumps({"pool": {"size": 20}, "on": [True] * 30_000, "z": ["e" * 500] * 6_000}, indent=1)),
    ],
    ids=["function", "list"],
)
def test_a_huge_function_or_list_gets_its_verdict(repo, path, text):
    repo.write(path, text)
    key = repo.remember("The pool size is 20", "--path", path)

    repo.replace(path, " 20\n", " 25\n")

    assert repo.status_of(key) == "recheck"
