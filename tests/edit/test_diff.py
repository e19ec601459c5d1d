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
    assert repo.run("diff", "test_cart.py") == "test_cart.py: deleted, +0 -6\n"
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
