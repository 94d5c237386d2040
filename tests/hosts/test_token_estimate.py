import pytest

from learnings.hosts.tokens import estimate_tokens

# Each with the greater of its counts under cl100k_base and o200k_base.
COUNTED = [
    ("Open every link in a draft before you send it.", 11),
    ("运费对账时漏标币种，美元报价被按人民币结算。", 26),
    ("- ERR-20260302-K7Q (2x), 4a2934f1, PROMO-20261225-UV3", 30),
    ("if (x[0] != y?.z) { return `${a}/b`; }", 19),
    ("Проверяй все ссылки перед отправкой.", 12),
    ("보내기 전에 모든 링크를 확인하세요.", 14),
    ("✅ 🚀 done", 6),
]


@pytest.mark.parametrize(("text", "tokens"), COUNTED)
def test_the_estimate_is_high_but_not_wild(text, tokens):
    assert tokens <= estimate_tokens(text) <= 2.5 * tokens
