import pytest
from hypothesis import given
from hypothesis import strategies as st

from waypost.base.project import Project
from waypost.code.index.access import ask
from waypost.code.paths import PathFilter
from waypost.code.search.answer import search

FILES = {
    "shop/invoices.py": (
        "class InvoiceScheduler:\n"
        "    def send_reminder(self, customer):\n"
        '        """Retry until the mail is delivered."""\n'
        "        if customer.blocked:\n"
        '            raise ValueError(f"Cannot remind {customer} because the account is on hold")\n'
    ),
    "shop/sessions.py": "def purge_expired(store):\n    store.delete(expired=True)\n",
    "shop/accounts.py": "def remind(account):\n    hold(account, because=account.cannot)\n    InvoiceScheduler()\n",
    "shop/letters.py": "class Letter:\n    def send_reminder(self): pass\n",
    "tests/test_invoices.py": "def test_mail():\n    # Retry until the mail is delivered.\n    InvoiceScheduler()\n",
    "docs/mail.md": "# Mail\nWe retry until the mail is delivered. 請求書を送る\n",
}


@pytest.fixture
def shop(repo):
    for path, text in FILES.items():
        repo.write(path, text)
    return repo


def places(repo, *arguments):
    return [f"{hit['path']}:{hit['line']}" for hit in repo.json("search", *arguments)["results"]]


@pytest.mark.parametrize(
    "name",
    ["InvoiceScheduler", "invoice_scheduler", "INVOICE-SCHEDULER", "InvoiceSched", "voiceSched", "InvoiceSchedualer"],
)
def test_a_name_finds_its_definition_and_then_its_uses(shop, name):
    assert places(shop, name) == ["shop/invoices.py:1", "shop/accounts.py:3", "tests/test_invoices.py:3"]


def test_an_owner_picks_among_namesakes(shop):
    assert places(shop, "Letter.send_reminder")[0] == "shop/letters.py:2"
    assert places(shop, "InvoiceScheduler::send_reminder()")[0] == "shop/invoices.py:2"


def test_a_hit_has_its_signature_and_its_matching_line(shop):
    first = shop.run("search", "retrying", "delivered", "mails").partition("\n")[0]

    assert first == 'shop/invoices.py:3: [def send_reminder(self, customer)] """Retry until the mail is delivered."""'


def test_tests_and_docs_come_later_unless_asked_for(shop):
    assert places(shop, "retry mail docs")[0] == "docs/mail.md:2"
    assert places(shop, "tests retry mail")[0].startswith("tests/test_invoices.py")
    assert places(shop, "retry mail", "--path", "docs") == ["docs/mail.md:2"]


def test_a_question_or_a_slip_is_widened(shop):
    assert places(shop, "where are stale things removed")[0].startswith("shop/sessions.py")
    assert places(shop, "delievered untill")[0] == "shop/invoices.py:3"


@pytest.mark.parametrize(
    "before", ["", 'Traceback (most recent call last):\n  File "accounts.py", line 2, in remind\n']
)
def test_an_error_message_finds_the_line_that_made_it(shop, before):
    assert (
        places(shop, f"{before}ValueError: Cannot remind Ada because the account is on hold")[0] == "shop/invoices.py:5"
    )


def test_text_without_spaces_or_words_is_found(shop):
    assert places(shop, "請求書") == ["docs/mail.md:2"]
    assert places(shop, "=") != []


def test_an_answer_is_short_and_says_what_it_left_out(repo):
    for number in range(30):
        repo.write(f"part{number}.py", f"def handle{number}(request):\n    return walrus({'request, ' * 40})\n")

    answer = repo.run("search", "walrus", "request")

    assert len(answer) < 1_300
    assert answer.endswith("more; raise --limit to see them)\n")
    assert len(places(repo, "walrus", "--limit", 99)) == 30


def test_any_text_is_a_query_and_every_hit_is_true(shop):
    project = Project(str(shop.root))
    index, paths = ask(project, lambda index: index), PathFilter(project, project.root, ())
    pieces = st.sampled_from(
        ["remind", "Invoice", " ", ".", "::", '"', "(", "*", "\\", "_", "é", "送", "\n", "AND", "$"]
    )

    @given((st.text() | st.lists(pieces).map("".join)).filter(str.strip))
    def answers(query):
        for hit in search(index, query, paths, 7).results:
            assert hit.text in shop.read(hit.path).split("\n")[hit.line - 1]

    answers()
    assert shop.json("search", "remind " * 9_000)["results"]
