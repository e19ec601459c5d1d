"""`diff`."""


def test_changes_are_shown_without_secrets(repo):
    repo.replace("cart.py", "sum(prices)", "sum(prices) * 1.2")
    repo.write("pay.py", 'API_KEY = "Zq81mmPx7Tr2Zq81mmPx7"\n')
    repo.write(".env", "PLAIN=hunter\n")
    (repo.root / "test_cart.py").unlink()

    shown = repo.run("diff")

    assert "cart.py: modified, +1 -1\n@@ -1,2 +1,2 @@" in shown
    assert ".env: new, +1 -0" in shown
    assert "+API_KEY" in shown
    assert "Zq81" not in shown
    assert "hunter" not in shown
    assert repo.run("diff", "./test_cart.py").startswith("test_cart.py: deleted, +0 -6\n@@")
    assert repo.run("diff", "--staged") == "Nothing has changed.\n"


def test_the_budget_holds_and_small_changes_stay_whole(repo):
    repo.write("big.py", "".join(f"value_{each} = {each}\n" for each in range(5000)))
    repo.write("small.py", "tax = 20\n")

    shown = repo.run("diff", "--budget", "600")
    assert len(shown) <= 600
    assert "+tax = 20" in shown
    assert "more lines" in shown

    for number in range(100):
        repo.write(f"part_{number}.py", "x = 1\n")
    shown = repo.run("diff", "--budget", "600")
    assert len(shown) <= 600
    assert "more files" in shown


def test_what_cannot_be_shown_says_why(repo):
    long = [f"line {each}\n" for each in range(3000)]
    for path, text in {"long.txt": "".join(long), ".waypost/ignore": "private/", "private/a": "plans\n" * 9}.items():
        repo.write(path, text)
    repo.commit("Add")
    repo.write("long.txt", "".join([*long[:5], "new\n", *long[5:2990], "changed\n", *long[2991:]]))
    repo.write("cart.py", repo.read("cart.py") + "x = 1\n" * 1_000_000)
    repo.git("mv", "private/a", "a")
    repo.write("a", "plans\n" * 9 + "more\n")

    files = {each["path"]: each for each in repo.json("diff")["results"]}

    assert [line for line in files["long.txt"]["diff"].split("\n") if line[0] in "+-"] == [
        "+new",
        "-line 2990",
        "+changed",
    ]
    assert (files["cart.py"]["added"], files["cart.py"]["removed"], files["cart.py"]["note"]) == (10**6, 0, "over 4 MB")
    assert (files["a"]["diff"], "ignored" in files["a"]["note"]) == ("", True)


def test_what_a_merge_brings_is_shown(repo):
    repo.git("checkout", "-b", "other")
    repo.write("tax.py", "rate = 20\n")
    repo.commit("Tax")
    repo.git("checkout", "main")
    repo.git("merge", "--no-ff", "--no-commit", "other")

    assert "+rate = 20" in repo.run("diff")


def test_a_file_of_secrets_stays_closed_behind_many_others(repo):
    for number in range(255):
        repo.write(f"{number:02x}", "")
    repo.write("z.env", "PLAIN=hunter\n")

    shown = repo.run("diff")

    assert "z.env: new" in shown
    assert "hunter" not in shown
