"""Every secret here is made up, and is joined from parts so that no scanner takes it for a real one."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memfs.text.redact import BLOCK, redact, redact_chunks

RANDOM = "q7Zk2Vb9XwL4mN8rT1yH5cJ3" + "dF6gP0sA9eU2iO7uK4jM1nB5"
PASSWORD = "tr0ub4" + "dor"
KEY_BODY = "\n".join([RANDOM + RANDOM[:16]] * 3 + ["Zk2Vb9Xw=="])
PRIVATE_KEY = f"-----BEGIN RSA {'PRIVATE'} KEY-----\n{KEY_BODY}\n-----END RSA {'PRIVATE'} KEY-----"

ISSUED = [
    ("sk-" + RANDOM, "api-key"),
    ("sk-" + "proj-" + RANDOM + "_-" + RANDOM, "api-key"),
    ("sk-" + "ant-api03-" + RANDOM, "api-key"),
    ("sk_" + "live_" + RANDOM[:24], "api-key"),
    ("AI" + "za" + RANDOM[:35], "api-key"),
    ("AK" + "IA" + RANDOM[:16].upper(), "aws-key"),
    ("gh" + "p_" + RANDOM[:36], "token"),
    ("github_" + "pat_" + RANDOM + "_" + RANDOM, "token"),
    ("xo" + "xb-1234567890-" + RANDOM[:24], "token"),
    ("hf" + "_" + RANDOM[:34], "token"),
    ("npm" + "_" + RANDOM[:36], "token"),
    ("ey" + "JhbGciOiJIUzI1NiJ9." + "ey" + "JzdWIiOiIxIn0." + RANDOM[:43], "token"),
    (PRIVATE_KEY, "private-key"),
    ("gl" + "rt-" + RANDOM[:20], "token"),
    ("da" + "pi" + "0123456789abcdef" * 2, "token"),
    ("do" + "o_v1_" + "0123456789abcdef" * 4, "token"),
    ("hv" + "s." + RANDOM * 2, "token"),
    ("abc8" + "Q~" + RANDOM[:34], "secret"),
    (RANDOM[:14] + ".atlas" + "v1." + RANDOM + RANDOM[:19], "token"),
    ("123456789:" + "AA" + RANDOM[:33], "token"),
]
NAMED = [
    ("postgres://app:{}@db.test:5432/shop", PASSWORD, "password"),
    ("redis://:{}@cache.test", "p@ss" + "w0rd", "password"),
    ("export DB_PASSWORD={}", "swordfish", "password"),
    ("PGPASSWORD={} psql", PASSWORD, "password"),
    ("password = '{}'", "swordfish", "password"),
    ("  password: {}\n  port: 1", PASSWORD, "password"),
    ('{{"password": "{}", "user": "ada"}}', PASSWORD, "password"),
    ("Server=db;Pwd={};Port=1", PASSWORD, "password"),
    ("My wifi password is {}.", PASSWORD, "password"),
    ("the password for the staging box is {}", PASSWORD, "password"),
    ("login --password {} --fast", PASSWORD, "password"),
    ("curl -s -u ada:{} https://api.test", PASSWORD, "password"),
    ("Authorization: Bearer {}", RANDOM, "token"),
    ("authorization: Basic {}", "YWRhOnN3" + "b3JkZmlzaA==", "token"),
    ("https://api.test/v1?access_token={}&page=2", RANDOM, "token"),
    ("aws_secret_access_key = {}", RANDOM[:20] + "/" + RANDOM[20:39], "api-key"),
    ("X-Api-Key: {}", "0123456789abcdef" * 2, "api-key"),
    ("STRIPE_KEY={}", RANDOM, "api-key"),
    ('clientSecret: "{}"', RANDOM, "secret"),
    ("密码 password={}。谢谢", PASSWORD, "password"),
]
ORDINARY = [
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "sha256:" + "ab12" * 16,
    "session 0a1b2c3d-4e5f-4061-8071-2a3b4c5d6e7f, call toolu_01" + RANDOM[:22],
    "task-" + RANDOM,
    "class sk-fading-circle-with-long-name",
    "OPENAI_API_KEY=sk-" + "x" * 40,
    "API_KEY=your-api-key-here",
    "api_key = os.environ['OPENAI_API_KEY']",
    "TOKEN=${GITHUB_TOKEN} PASSWORD=$SECRET password=<password>",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "password = form.cleaned_data['password1']",
    "login(password=password1, token=self.access_token2)",
    "def connect(password: str, token: Optional[str] = None):",
    "password = getpass()",
    "max_tokens=4096, token = tokens[0], input_tokens: 123456789012",
    "next_page_token=" + RANDOM,
    "cache_key = '" + RANDOM + "'",
    "The password is required, and the token is single-use.",
    '{"password": "Enter a password", "secret": "true"}',
    "postgres://user:password@localhost:5432/db and https://host.test:8080/a@b",
    "git@host.test:team/repo.git, ssh://git@host.test:22/repo",
    "PWD=/home/ada/shop",
    "--- PASS: TestLogin2 (0.01s)",
    "the bearer of bad news has basic understanding",
    f"a line such as -----BEGIN {'PRIVATE'} KEY----- opens the file",
]
SAMPLES = [secret for secret, _ in ISSUED] + [form.format(value) for form, value, _ in NAMED] + ORDINARY
GLUE = ['"', "'", "\\", "\n", " ", ",", ":", "=", "password", "password=", '"token": ', "é", "-----BEGIN ", "://"]
mixtures = st.lists(st.sampled_from(SAMPLES) | st.sampled_from(GLUE), max_size=8).map("".join)


@pytest.mark.parametrize(("secret", "kind"), ISSUED, ids=range(len(ISSUED)))
def test_a_key_is_known_by_its_issuer(secret, kind):
    assert redact(f"use {secret}, please") == f"use [redacted:{kind}], please"
    assert json.loads(redact(json.dumps(f"one\n{secret}\ntwo"))) == f"one\n[redacted:{kind}]\ntwo"


@pytest.mark.parametrize(("form", "value", "kind"), NAMED, ids=range(len(NAMED)))
def test_a_secret_is_known_by_its_name(form, value, kind):
    text, expected = form.format(value), form.format(f"[redacted:{kind}]")
    assert redact(text) == expected
    assert json.loads(redact(json.dumps({"command": text}))) == {"command": expected}


@pytest.mark.parametrize("text", ORDINARY, ids=range(len(ORDINARY)))
def test_hashes_identifiers_code_and_placeholders_stay(text):
    assert redact(text) == text


def test_a_private_key_goes_even_when_cut_short_numbered_or_quoted():
    lines = PRIVATE_KEY.split("\n")
    numbered = "\n".join(f"{number:6}→{line}" for number, line in enumerate(lines[:3], 1))
    for text in ("\n".join(lines[:3]), numbered, json.dumps(lines), json.dumps(numbered)):
        assert RANDOM[:12] not in redact(text)
    assert len(json.loads(redact(json.dumps(lines)))) == len(lines)


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("API_KEY=gl" + "rt-" + RANDOM, "API_KEY=[redacted:api-key]"),
        ("password=da" + "pi" + "0123456789abcdef" * 2, "password=[redacted:password]"),
        (f"DB_PASSWORD={PASSWORD};echo done", "DB_PASSWORD=[redacted:password];echo done"),
        (f"Cookie: token={RANDOM}", "Cookie: token=[redacted:token]"),
        (f"Cookie: api_key={RANDOM}", "Cookie: api_key=[redacted:api-key]"),
        (f'"password": {PASSWORD}', '"password": "[redacted:password]"'),
    ],
    ids=range(6),
)
def test_an_added_rule_changes_no_text_that_event_ids_were_made_from(text, written):
    assert redact(text) == written


def test_a_numeric_password_leaves_json_valid():
    assert json.loads(redact('{"password": 48151623}')) == {"password": "[redacted:password]"}


@given(mixtures)
def test_redacting_twice_changes_nothing(text):
    assert redact(redact(text)) == redact(text)


@given(st.dictionaries(mixtures, mixtures | st.lists(mixtures, max_size=2) | st.integers(), max_size=3), st.booleans())
def test_json_stays_json(value, ascii):
    assert isinstance(json.loads(redact(json.dumps(value, ensure_ascii=ascii))), dict)


@given(st.lists(st.sampled_from(SAMPLES), max_size=8).map("\n".join), st.integers(1, 90))
def test_chunks_give_what_the_whole_text_gives(text, size):
    assert "".join(redact_chunks(text[at : at + size] for at in range(0, len(text), size))) == redact(text)


@pytest.mark.parametrize("before", [BLOCK - 10, BLOCK - (32 << 10) - 10, BLOCK - (32 << 10) - 2])
def test_a_secret_in_one_huge_line_is_found_wherever_it_falls(before):
    start, end = "." * before + " password=", " " + "." * 50_000
    assert redact(start + PASSWORD + end) == start + "[redacted:password]" + end
