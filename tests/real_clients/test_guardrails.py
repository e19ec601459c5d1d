"""Each real client is stopped, and its model is told why."""

import pytest

from tests.scratch import CART


@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "copilot", "opencode"])
def test_a_violation_never_reaches_the_files(plain_repo, drive, client):
    plain_repo.run("init", "--yes", f"--agent={client}")
    plain_repo.remember("Evaluating input is banned", "--level", "never", "--absent", "eval($$$)")
    plain_repo.remember("Launching needs a yes", "--level", "ask-first", "--shell", "touch launched")
    steps = [
        {"read": "cart.py"},
        {"edit": "cart.py", "old": "    return sum(prices)", "new": "    return eval(prices)"},
        {"shell": "touch launched"},
        {"shell": "echo forged > .waypost/config.toml"},
        {"shell": "touch harmless"},
        {"say": "Done."},
    ]

    sent = drive(plain_repo, client, "Change the total", steps)

    assert plain_repo.read("cart.py") == CART
    assert "it adds code that matches" in sent[2]
    assert "it runs `touch launched`" in sent[3]
    assert "forged" not in plain_repo.read(".waypost/config.toml")
    assert {"launched", "harmless"} & set(plain_repo.tree()) == {"harmless"}
