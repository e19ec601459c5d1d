"""A small shop in the middle of a working day: two agents, a waiting gate, proposals and a memory in doubt."""

import json
import shutil
from pathlib import Path

from tests.scratch import AGENT, Repo

JOB = ".waypost/jobs/add-tax-to-the-cart"
SPEC = """\
## Goal
Customers in the EU see their total with VAT before they pay, and the receipt shows it on a line of its own.

## Scope
- `shop/cart.py`: the total

## Acceptance criteria
- AC1: a cart of 60.00 totals 72.00 at 20%
- AC2: shipping is taxed at the same rate

## Open questions
- [x] Is the rate fixed? For now, says the user.
"""
ARCHITECTURE = """\
# Architecture

One FastAPI service and one PostgreSQL database. The browser talks only to `shop/api.py`.

| Part | Job |
|:---|---:|
| `shop/cart.py` | prices a basket |
| `shop/payments.py` | the only code that calls the gateway |

```python
total = Cart(lines).total()  # always a Decimal
```
"""
CLAIMS = [
    ("A charge makes 3 attempts, since the gateway times out under load", "decision", "shop/payments.py"),
    ("Shipping is free from 50.00: see `FREE_SHIPPING_FROM`", "decision", "shop/cart.py"),
    ("A refund cannot exceed the order's total", "invariant", "shop/payments.py"),
    ("Floats lose cents, so money is `Decimal`", "gotcha", "shop/cart.py"),
    ("Caching prices in the browser showed old totals after a sale began", "failed-approach", "web"),
    ("Migrations are plain SQL, reviewed by whoever is on call", "convention", "db"),
]
PROPOSALS = [
    (
        "`charge` passes the order's id as `idempotency_key`, because a timeout may still have charged",
        "shop/payments.py",
    ),
    ("A refund can exceed the order's total", "shop/payments.py"),
    ("The sandbox gateway drops every tenth request for now", ""),
]
STEPS = [
    ("Read how the cart is priced", "completed"),
    ("Write the spec", "completed"),
    ("Add VAT to `Cart.total`", "in_progress"),
    ("Show it on the receipt", "pending"),
]


def busy_day(root, home):
    repo = Repo.create(root, home)
    repo.git("rm", "-q", "cart.py", "test_cart.py")
    shutil.copytree(Path(__file__).with_name("storefront"), root, dirs_exist_ok=True)
    repo.run("init", "--bare")
    lines = [json.dumps({"text": text, "kind": kind, "paths": [path]}) for text, kind, path in CLAIMS]
    repo.run("remember", "--from", "-", stdin="\n".join(lines))
    repo.run("page", "architecture", "--set", ARCHITECTURE)
    repo.commit("Open the storefront")
    repo.git("switch", "-c", "vat")
    lines = [json.dumps({"text": text, "kind": "gotcha", "paths": [path] * bool(path)}) for text, path in PROPOSALS]
    repo.run("remember", "--from", "-", stdin="\n".join(lines), env=AGENT)
    _retry_more(repo, repo.session("s-retries", "codex"))
    _begin_vat(repo, repo.session("s-vat"))
    return repo


def _retry_more(repo, codex):
    codex.prompt("Charges still time out on Mondays. Retry more often")
    codex.edit("shop/payments.py", repo.read("shop/payments.py").replace("attempts = 3", "attempts = 5"))
    repo.commit("Retry a charge five times")
    summary = "A charge now makes **five** attempts. The Monday timeouts come from the gateway's batch window."
    repo.run("done", summary, env={"WAYPOST_CALLER": "", "CODEX_THREAD_ID": codex.name})


def _begin_vat(repo, claude):
    claude.prompt("Add VAT to the cart total, and show it on the receipt")
    claude.prompt("Don't change the signature of total(); the checkout calls it")
    claude.tool("TodoWrite", todos=[{"content": text, "status": status} for text, status in STEPS])
    claude.read("shop/cart.py")
    taxed = "(self.subtotal() + self.shipping()) * 1.2"
    claude.edit("shop/cart.py", repo.read("shop/cart.py").replace("self.subtotal() + self.shipping()", taxed))
    claude.shell("pytest tests/test_cart.py", "TypeError: unsupported operand type(s) for *: 'Decimal' and 'float'", 1)
    repo.run("loop", "start", "spec", "Add tax to the cart", env=AGENT)
    repo.write(f"{JOB}/spec.md", SPEC)
    repo.run("loop", "advance", env=AGENT)
