import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnings.base.secrets import find_secrets, redact

# Each fake secret is put together here, so that no scanner finds one in this file.
NOISE = "q7Zr" + "4Tb9" + "Lm2X" + "w8Kd" + "3Vn6" + "Hs5P" + "c1Jy" + "0Gf7" + "e2Ua"
WORD = "hunter" + "2024"
KEY_LINE = "-----{} RSA PRIVATE" + " KEY-----"


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("401 with {}.", "sk-" + "proj-" + NOISE),
        ("密钥是{}，已失效", "sk-" + NOISE),
        ("git push with {} failed", "gh" + "p_" + NOISE),
        ("({})", "AK" + "IA" + NOISE[:16].upper()),
        ("`{}`", "xox" + "b-1234-" + NOISE),
        ("cookie {}", ".".join(["ey" + "J" + NOISE, NOISE, NOISE])),
        ("Authorization: Bearer {}", NOISE),
        ("postgres://app:{}@db.example.com/shop", WORD),
        ("https://hooks.slack" + ".com/services/{}", "T01/B02/" + NOISE),
        ("DB_PASSWORD={} make", WORD),
        ("mysql --password {} shop", WORD),
        ("**Password**: {}", WORD),
        ("数据库密码：{}，请勿外传", WORD),
        ('"api_key": "{}",', NOISE),
        ("İİİ token={}", NOISE),
        ("key:\n{}\nnext", "\n".join([KEY_LINE.format("BEGIN"), NOISE, KEY_LINE.format("END")])),
        ("cut short: {}", "\n".join([KEY_LINE.format("BEGIN"), NOISE, NOISE])),
    ],
)
def test_only_the_secret_is_redacted(text, secret):
    assert redact(text.format(secret)) == text.format("[REDACTED]")


@pytest.mark.parametrize(
    "text",
    [
        "postgres://postgres:postgres@localhost:5432/test",
        "amqp://guest:guest@localhost",
        "redis://user:password@host and https://user:${TOKEN}@example.com",
        "https://example.com:8080/@someone",
        "password: incorrect, so the login failed",
        "The token is expired; the password was wrong.",
        "max_tokens: 4096",
        "API_KEY=$OPENAI_API_KEY",
        "api_key = os.environ['KEY']",
        "token: YOUR_TOKEN_HERE_123",
        "password=[REDACTED]",
        "secret: ~/.config/app2/secret.json",
        "sk-" + "x" * 30 + "1",
        "the task-scheduler-configuration-2026-notes file",
        "commit 3f2a9c1d5e7b4a6c8d0e1f2a3b4c5d6e7f8a9b0c",
        "Send a Bearer authentication header",
        "密码错误，请重试",
    ],
)
def test_talk_about_secrets_is_no_secret(text):
    assert find_secrets(text) == []


@given(st.text(max_size=30), st.text(max_size=30))
def test_a_token_is_gone_whatever_surrounds_it(before, after):
    assert NOISE not in redact(f"{before} gh" + f"p_{NOISE} {after}")
