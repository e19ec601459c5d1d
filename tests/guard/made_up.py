"""Secrets in real formats, put together from seeded random characters so that no whole one is committed."""

import base64
import json
import random
import re
import string

_ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "l": string.ascii_lowercase + string.digits,
    "u": string.ascii_uppercase + string.digits,
    "c": string.ascii_letters,
    "h": "0123456789abcdef",
    "d": "123456789",
    "w": string.ascii_letters + string.digits + "_-",
    "b": string.ascii_letters + string.digits + "+/",
}


def _pem(kind):
    return f"-----BEGIN {kind}-----\n" + "<b64>\n" * 12 + f"-----END {kind}-----"


def _claims(**values):
    return base64.urlsafe_b64encode(json.dumps(values).encode()).decode().rstrip("=")


# `<a36>` stands for 36 characters of the alphabet `a`.
KINDS = {
    "aws key id": 'value = "AKIA<u16>"',
    "aws secret": 'aws_secret_access_key = "<b40>"',
    "github token": 'value = "ghp_<a36>"',
    "github oauth": 'value = "gho_<a36>"',
    "github fine-grained": 'value = "github_pat_<a22>_<a59>"',
    "gitlab": 'value = "glpat-<a20>"',
    "slack bot": 'value = "xoxb-<d12>-<d13>-<a24>"',
    "slack webhook": 'url = "https://hooks.slack.com/services/T<u10>/B<u10>/<a24>"',
    "stripe": 'value = "sk_live_<a24>"',
    "stripe webhook": 'value = "whsec_<a32>"',
    "openai": 'value = "sk-proj-<w74>T3BlbkFJ<w74>"',
    "anthropic": 'value = "sk-ant-api03-<w93>AA"',
    "google api": 'value = "AIza<a35>"',
    "google oauth": 'value = "GOCSPX-<a28>"',
    "sendgrid": 'value = "SG.<a22>.<a43>"',
    "twilio": 'twilio = "SK<h32>"',
    "mailgun": 'mailgun_key = "key-<h32>"',
    "mailchimp": 'mailchimp_key = "<h32>-us14"',
    "npm": 'value = "npm_<a36>"',
    "pypi": 'value = "pypi-AgEIcHlwaS5vcmc<w70>"',
    "hugging face": 'value = "hf_<c34>"',
    "digitalocean": 'value = "dop_v1_<h64>"',
    "shopify": 'value = "shpat_<h32>"',
    "databricks": 'value = "dapi<h32>"',
    "linear": 'value = "lin_api_<a40>"',
    "postman": 'value = "PMAK-<h24>-<h34>"',
    "vault": 'value = "hvs.<a95>"',
    "doppler": 'value = "dp.pt.<a43>"',
    "telegram": 'value = "<d10>:AA<a33>"',
    "discord webhook": 'url = "https://discord.com/api/webhooks/<d18>/<a68>"',
    "azure storage": 'value = "DefaultEndpointsProtocol=https;AccountName=shop;AccountKey=<b86>=="',
    "datadog": 'datadog_api_key = "<h32>"',
    "jwt": f'value = "{_claims(alg="HS256", typ="JWT")}.{_claims(sub="4711", role="admin")}.<a43>"',
    "rsa key": _pem("RSA PRIVATE KEY"),
    "openssh key": _pem("OPENSSH PRIVATE KEY"),
    "postgres url": 'url = "postgres://shop:<a16>@db.shop.io:5432/shop"',
    "mongodb url": 'url = "mongodb+srv://shop:<a16>@main.k3x.mongodb.net/shop"',
    "password": 'password = "<a20>"',
    "api key": 'API_KEY = "<h32>"',
    "client secret": '{"client_secret": "<w40>"}',
}


def filled(template, seed=0):
    chance = random.Random(f"{seed}{template}")
    return re.sub(
        r"<([a-z])(\d+)>", lambda part: "".join(chance.choices(_ALPHABETS[part[1]], k=int(part[2]))), template
    )
