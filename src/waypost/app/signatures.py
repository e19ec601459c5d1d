"""What a reply gives away: stack traces, SQL errors and versions."""

from __future__ import annotations

import html
import re

# A name -> its pattern. Each stays on one line and bounds its gaps, so a reply is read in linear time.
STACK_TRACES = {
    "Python": r'Traceback \(most recent call last\)|File \\?"[^"\n]{1,300}\.py\\?", line \d+',
    "Django": r"seeing this error because you have <code>DEBUG = True",
    "JavaScript": r"\bat (?:[\w.$<> \[\]]{1,100}\()?(?:file://|node:|/|[A-Z]:\\)[^\s:()]{1,300}:\d+:\d+",
    "Java": r"\bat [\w.$/<>]{1,300}\(\w{1,100}\.(?:java|kt|scala):\d+\)",
    ".NET": r"\) in [^\n]{1,300}\.cs:line \d+",
    "Ruby": r"\.rb:\d+:in [`']",
    "PHP": r"\.php(?:</b>)? on line (?:<b>)?\d+|#\d+ [^\s(]{1,300}\.php\(\d+\)",
    "Go": r"goroutine \d+ \[running\]",
}
SQL_ERRORS = {
    "SQLite": r"sqlite3\.\w{1,30}Error|SQLITE_(?:ERROR|CONSTRAINT)|no such (?:table|column): |unrecognized token: "
    r'|near \\?"[^"\n]{1,80}": syntax error',
    "PostgreSQL": r"syntax error at or near|unterminated quoted string at|psycopg2?\.(?:errors\.\w|\w{1,30}Error)"
    r'|PG::[A-Z]\w|PSQLException|(?:relation|column) \\?"[^"\n]{1,80}" does not exist'
    r"|violates [a-z -]{1,20} constraint",
    "MySQL": r"You have an error in your SQL syntax|ER_(?:PARSE_ERROR|NO_SUCH_TABLE|BAD_FIELD_ERROR)|pymysql\.err\."
    r"|Unknown column '[^'\n]{1,80}' in",
    "SQL Server": r"Unclosed quotation mark after|Incorrect syntax near|SqlClient\.SqlException",
    "Oracle": r"\bORA-\d{5}:",
    "SQL": r"SQLSTATE\[\w{5}\]|sqlalchemy\.exc\.\w|SequelizeDatabaseError|django\.db\.utils\.\w",
}
SERVER_BANNER = r"\b(?:Apache(?: Tomcat)?|nginx|PHP|Werkzeug|Microsoft-IIS|openresty)/\d+\.[\d.]{1,12}"
_EXCEPTION = r"\b([A-Z][A-Za-z]{1,50}(?:Error|Exception))\b(?=:| at |</)"


def readable(body: str) -> str:
    """Error pages escape their quotes and spaces."""
    return html.unescape(body).replace("\xa0", " ")


def first_of(signatures: dict[str, str], text: str) -> tuple[str, int] | None:
    """The name of the first signature that the text has, and where."""
    return next(((name, at.start()) for name, each in signatures.items() if (at := re.search(each, text))), None)


def exception_in(body: str) -> str:
    """Its type alone. In a chain, Python names the one that counts last."""
    names: list[str] = re.findall(_EXCEPTION, body)
    return names[-1 if "most recent call last" in body else 0] if names else ""
