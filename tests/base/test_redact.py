import random
import string

import pytest

from waypost.base.redact import redact, sanitize

LABELLED = [
    "Staging uses DB_PASSWORD_PROD={}",
    "**Password:** {}",
    "Server=db;Uid=sa;Pwd={};",
    "SECRET_KEY_PROD={}",
    "PASS={}",
    "pass: {}",
    'os.environ["API_TOKEN"] = "{}"',
    'const apiKey: string = "{}"',
    "define('DB_PASSWORD', '{}')",
    "<password>{}</password>",
    "- name: DB_PASSWORD\n  value: {}",
    "CREATE USER app IDENTIFIED BY '{}'",
    "echo {} | docker login --password-stdin",
    "mongosh -u app -p {}",
    "aws configure set aws_secret_access_key {}",
    "my API key is {}.",
]


def made_up(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("use {}", "sk-proj-" + made_up(40)),
        ("use {}", "github_pat_" + made_up(60)),
        ("use {}", "xoxb-" + made_up(30)),
        ("use {}", "sk_live_" + made_up(24)),
        ("use {}", "AIza" + made_up(35)),
        ("use {}", f"eyJ{made_up(20)}.{made_up(30)}.{made_up(25)}"),
        ("use {} for it", made_up(40)),
        ("-----BEGIN RSA PRIVATE" + " KEY-----\n{}", made_up(20)),
        ("DB_PASSWORD={}", "swordfish"),
        ("export STRIPE_KEY='{}'", "two words"),
        ('{{"client_secret": "{}"}}', made_up(12)),
        ('{{\\"apiKey\\": \\"{}\\"}}', made_up(12)),
        ("aws_secret_access_key = {}", made_up(20)),
        ("redis://:{}@cache:6379", "p@ss" + made_up(5)),
        ("curl -H 'Authorization: Basic {}'", made_up(16)),
        ("curl -u admin:{} localhost", "swordfish"),
        ("mysql -u root -p{} shop", "swordfish"),
        ("deploy --api-token {}", made_up(10)),
        ("the password for staging is {} ok", "Tr0ub4dor&3"),
        ("my password is {}", "swordfish!"),
        *((template, "Xk9mP2vLq8") for template in LABELLED),
        ("https://{}@example.com/shop.git", made_up(40, string.hexdigits[:16])),
        ("GET /maps?key={}", made_up(32, string.hexdigits[:16])),
        ("API key:\n{}", made_up(32, string.hexdigits[:16])),
        ("postgres://app:{}@db/shop", "with/slash9"),
        ("password={}", "$Uper9secret"),
        ("  password: {}\n  port: 5432", "swordfish"),
    ],
    ids=lambda value: value if "{}" in value and "\n" not in value else "secret",
)
def test_secrets_are_masked(template, secret):
    redacted = redact(template.format(secret))

    assert secret[-6:] not in redacted
    assert "[redacted]" in redacted


@pytest.mark.parametrize(
    "text",
    [
        "Reset the password flow so that the token expires",
        "The password is hashed with argon2",
        "password = request.form['password']",
        "token: str = os.environ['TOKEN']",
        "API_KEY=$API_KEY make deploy",
        "max_tokens=4096",
        "Credentials: never log them",
        "Add a --password option to the CLI",
        "The cache key is user_id:v2",
        "The partition key is tenant#id",
        "invalid token: signature expired",
        "Authorization: required for all admin routes",
        "SORT_KEY=created_at",
        "Client(api_key=api_key)",
        'fetch with credentials: "include"',
        "id-token: write",
        "Fix the bug in auth.py: line42 is wrong",
        "The token handling in oauth2_client.py is broken",
        "SyntaxError: Unexpected token: punc",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "src/main/java/com/Example/Oauth2AuthorizationServerConfiguration.java",
        "see http://localhost:8000/users/@me",
        "tests/test_auth.py::test_token: PASSED",
        "FAILED tests/test_login.py::test_password::case",
        "pip install sk-learn-is-not-a-real-package-name",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


def test_a_very_long_value_is_masked_to_its_end():
    assert redact(f"token={made_up(3000, string.hexdigits[:16])} sent") == "token=[redacted] sent"


def test_a_cut_never_leaves_part_of_a_secret():
    secret = "ghp_" + made_up(36)
    for padding in range(0, 400, 7):
        kept = sanitize(f"{'x ' * padding}{secret} {'y ' * 9000}{secret}{' z' * padding}", 300)
        assert not any(secret[at : at + 8] in kept for at in range(4, 32))
