import json
import re
import shutil
import subprocess
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnings.base.secrets import clues, find_secrets, redact, shapes
from secret_cases import INNOCENT, LATER_INNOCENT, LATER_SECRETS, SECRETS, build_case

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


@pytest.mark.parametrize("template", [*SECRETS, *LATER_SECRETS, *INNOCENT, *LATER_INNOCENT])
def test_each_case_of_the_table_comes_out_as_marked(template):
    for seed in range(5):
        case = build_case(template, seed)
        assert redact(case.text) == case.redacted
        assert redact(f"错误 İ\n{case.text}\nnext") == f"错误 İ\n{case.redacted}\nnext"
        assert find_secrets(case.redacted) == []


def test_every_secret_has_a_clue():
    texts = [build_case(template).text.lower() for template in (*SECRETS, *LATER_SECRETS)]
    assert [text for text in texts if not any(clue in text for clue in clues())] == []


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_the_shapes_find_the_same_in_javascript():
    text = "\n".join(build_case(template).text for template in (*SECRETS, *LATER_SECRETS, *INNOCENT))
    patterns = [pattern for pattern, _ in shapes()[0]]
    script = """const [text, patterns] = JSON.parse(require("fs").readFileSync(0, "utf8"));
        const find = (pattern) => [...text.matchAll(new RegExp(pattern, "g"))].map((match) => match[1]);
        console.log(JSON.stringify(patterns.map(find)))"""
    found = subprocess.check_output(["node", "-e", script], input=json.dumps([text, patterns]).encode())
    assert json.loads(found) == [re.findall(pattern, text, re.ASCII) for pattern in patterns]


@pytest.mark.parametrize(
    "piece",
    ["key=", "password: a", "mysql -u ", "cookie: a=", "sk-", "eyJ-", "://a:", "密码", "A-", "['-p', ", "DB_PASS=abc;"],
)
def test_time_grows_in_step_with_the_text(piece):
    def time_search(count):
        start = time.process_time()
        find_secrets(f"key={piece * count}!")
        return time.process_time() - start

    assert time_search(16_000) < 24 * time_search(2_000) + 0.1


@pytest.mark.parametrize(
    "text",
    [
        "--password requires a value",
        "The password 'field' is empty",
        "login to the host with ssh -p 2222 ada@host",
        "sessionKey: agent:main:subagent:3f2a9c1d-5e7b-4a6c-8d0e-1f2a3b4c5d6e",
        "find . -name mongo -print",
        "logged in as ada with 2-step verification",
    ],
)
def test_a_near_miss_of_a_flag_or_a_name_is_no_secret(text):
    assert find_secrets(text) == []


@pytest.mark.parametrize(
    "template",
    [
        "Command '['curl', '-u', 'ada:«<w>»', 'https://x.example']' returned non-zero exit status 22",
        "Command '['sshpass', '-p', '«<w>»', 'ssh', 'nas']' returned 5",
        "Command '['deploy', '--password', '«<w>»']' returned 5",
        'CMD ["mysql", "-u", "root", "-p«<w>»"]',
        "Command '['ssh', '-p', '2222', 'nas', '--key', 'id_ed25519']' returned 255",
        "The password should be «<w>», not the old one",
        "The password should be rotated, and the token must be base64-encoded",
        "The password is not the-old-one but «<w>»",
        "密码不对，应该是 «<w>»",
        "cookies={'theme': 'solarized', 'session': '«<a24>»'}",
        '{"sessionId": "<uuid>", "status": "timeout"}',
        "密码错了，用户名是 admin01",
        "MAX_TOKEN=4096,temperature USE_PASSWORD=true,verbose",
        "fields ['username', 'password', 'address1'] with '-x'",
        *(f"{name}: «<w>»" for name in ("Пароль", "Passwort", "Contraseña", "Mot de passe", "비밀번호")),
        "パスワードは «<w>» です",
        "Пароль: неверный",
        "postgres://app:«ab/<a12>»@db/shop",
        "postgres://db:5432/shop?user=ada@example.com",
        "DB_PASS=«ab3;<a12>7» make",
        "Server=db;Password=«<w>»;Initial Catalog=shop",
        "Command '['docker', 'run', '-e', 'DB_PASSWORD', 'postgres:16']' returned 1",
        "Command '['mytool', '--password', '--verbose']' failed",
        "DB_PASS=«<w>»;PORT=5432",
        "Logged in as admin / «<w>»",
        "gh secret set DEPLOY --body «<a32>»",
    ],
)
def test_lists_corrections_and_other_languages(template):
    case = build_case(template)
    assert redact(case.text) == case.redacted
