import pytest

from waypost.base.scopes import covers


@pytest.mark.parametrize(
    ("scope", "path", "expected"),
    [
        ("src", "src/a/b.py", True),
        ("src", "src2/b.py", False),
        (".", "b.py", True),
        ("*.css", "web/deep/site.css", True),
        ("src/*.py", "src/a/b.py", False),
        ("src/**/*.py", "src/b.py", True),
        ("src/**", "src/a/b.py", True),
        ("apps/*/api", "apps/shop/api/routes.ts", True),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        ("app/[id]/*.tsx", "app/i/page.tsx", False),
    ],
)
def test_what_a_scope_covers(scope, path, expected):
    assert covers(scope, path) is expected
