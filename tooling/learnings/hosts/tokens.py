"""Estimate what a text costs a model."""

import math
import re

TOOL_OUTPUT_LIMIT = 16_000  # characters of one result that reach the model, with the smallest context window
# A syllable or two, a pair of capitals, an indent, a space that no word absorbs, or any other single character.
ASCII_TOKEN = r"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}| {2,8}| (?![!-/:-~])|[\x00-\x1f!-\x7f]"


def estimate_tokens(text: str) -> int:
    """An estimate that errs high, in any script. tests/bench/tokens.py compares it with real tokenizers."""
    others = "" if text.isascii() else re.sub(r"[\x00-\x7f]+", "", text)
    return len(re.findall(ASCII_TOKEN, text)) + math.ceil(sum(map(_estimate_char_tokens, others)))


def _estimate_char_tokens(char: str) -> float:
    if "\u3000" <= char <= "\u9fff" or "\uff00" <= char <= "\uffef":  # Chinese and Japanese
        return 1.5
    if "\u0400" <= char <= "\u04ff":  # Cyrillic
        return 0.7
    if char < "\u0800":  # two bytes in UTF-8
        return 1
    return 2 if char <= "\uffff" else 3
