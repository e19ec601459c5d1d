"""What a file is for, told from its path."""

from __future__ import annotations

from waypost.base.syntax import ending_of, language_of

SOURCE, TYPES, SUPPORT, EXAMPLE, DOCS, TEST, COPY, HISTORY = range(8)
"""Types only declare. Support is templates, styles and settings. A copy is built, vendored or translated."""
PRIORS = {SOURCE: 1.0, TYPES: 0.6, SUPPORT: 0.5, EXAMPLE: 0.4, DOCS: 0.35, TEST: 0.3, COPY: 0.25, HISTORY: 0.25}
"""How likely a search is to want each."""

_FOLDERS = {
    COPY: "vendor vendored _vendor third_party third-party thirdparty node_modules dist generated __generated__ "
    "locale locales translations __snapshots__",
    TEST: "test tests __tests__ spec specs e2e testdata fixtures __fixtures__ __mocks__ js_tests selftests t "
    "cypress androidtest",
    EXAMPLE: "example examples _examples sample samples demo demos benchmark benchmarks bench benches playground",
    DOCS: "doc docs documentation",
}
_ROLE_BY_FOLDER = {name: role for role, names in _FOLDERS.items() for name in names.split()}
_TEST_MARKS = ("_test.", "_tests.", ".test.", ".spec.", "_spec.", ".test-d.", ".cy.")
_TEST_CLASSES = ("Test.", "Tests.", "Spec.")
_COPY_ENDINGS = (".po", ".pot", ".lock", "-lock.json", "-lock.yaml", ".sum", ".svg", ".snap", ".pb.go", "_pb2.py")
_HISTORY_NAMES = ("changelog", "changes", "history", "news", "authors", "license", "licence", "copying")
_PROSE = frozenset({"md", "mdx", "markdown", "rst", "txt", "adoc"})
_OTHER_CODE = frozenset({"dart", "ex", "exs", "erl", "hs", "ml", "clj", "zig", "m", "mm", "pl", "pm", "r", "jl", "fs"})


def role_of(path: str) -> int:
    *folders, name = path.lower().split("/")
    ending = ending_of(path)
    if name.endswith(_COPY_ENDINGS) or ".egg-info/" in path or name == "pkg-info":
        return COPY
    if (ending in _PROSE or not ending) and (name.startswith(_HISTORY_NAMES) or "releases" in folders):
        return HISTORY
    for depth, folder in enumerate(folders):
        role = _ROLE_BY_FOLDER.get(folder)
        # A package such as `django/test` or `com/example` is source that only shares the name.
        is_package = depth > 0 and (role == EXAMPLE or folder == "test") and folders[depth - 1] != "src"
        if role is not None and not (is_package and (depth == 1 or "main" in folders)):
            return role
    is_test = name.startswith("test_") or name in ("tests.py", "conftest.py") or any(m in name for m in _TEST_MARKS)
    if is_test or any(f"{mark}{ending}" in path for mark in _TEST_CLASSES):
        return TEST
    if ending in _PROSE:
        return DOCS
    if name.endswith((".d.ts", ".d.cts", ".d.mts", ".pyi")):
        return TYPES
    return SOURCE if is_code(path) else SUPPORT


def is_code(path: str) -> bool:
    return language_of(path) not in ("", "markdown") or ending_of(path) in _OTHER_CODE
