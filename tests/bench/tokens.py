"""Compare `estimated_tokens` with real tokenizers: `python tests/bench/tokens.py FOLDER_OF_MARKDOWN`.

It needs `pip install bpe-openai 'tokenizers<1'`. The text is cut into pieces of about one briefing, and sorted by kind.
A ratio is the estimate over the true count, so one below 1 falls short.
"""

import random
import re
import sys
from collections import defaultdict
from pathlib import Path

from learnings.hosts.tokens import estimate_tokens

PIECE_TOKENS = 300
HUB_MODELS = ("HuggingFaceTB/SmolLM2-135M-Instruct", "FacebookAI/xlm-roberta-base")


def counters():
    import bpe_openai
    from tokenizers import Tokenizer

    for name in ("o200k_base", "cl100k_base"):
        yield name, lambda text, coder=bpe_openai.get_encoding(name): len(coder.encode(text, disallowed_special=()))  # noqa: B008
    for name in HUB_MODELS:
        coder = Tokenizer.from_pretrained(name)
        yield name.split("/")[1], lambda text, coder=coder: len(coder.encode(text, add_special_tokens=False).ids)


def kind_of(line, is_fenced):
    if len(re.findall("[\u3400-\u9fff]", line)) > len(line) / 5:
        return "Chinese"
    if is_fenced:
        return "code"
    return "IDs" if re.search(r"-20\d{6}-|\b(?=[a-f]*\d)[0-9a-f]{8}|20\d\d-\d\d-\d\dT", line) else "English"


def lines_by_kind(folder):
    """Each distinct line once, so that templates do not outweigh the rest."""
    found = defaultdict(dict)
    for path in sorted(folder.rglob("*.md")):
        for index, part in enumerate(path.read_text(encoding="utf-8", errors="replace").split("```")):
            for line in filter(str.strip, part.splitlines()):
                found[kind_of(line, index % 2)][line[:600]] = None
    return found


def pieces(lines):
    piece = ""
    for line in lines:
        piece += line + "\n"
        if len(piece.encode()) > 3 * PIECE_TOKENS:
            yield piece
            piece = ""


def samples(folder):
    found = {kind: list(pieces(lines)) for kind, lines in lines_by_kind(folder).items()}
    return {kind: random.Random(1).sample(texts, min(len(texts), 1000)) for kind, texts in sorted(found.items())}


if __name__ == "__main__":
    texts = samples(Path(sys.argv[1]))
    print("| Tokenizer | Text | Pieces | Short | Lowest ratio | Median |\n|---|---|---|---|---|---|")
    for name, count in counters():
        for kind, some in texts.items():
            ratios = sorted(estimate_tokens(text) / count(text) for text in some)
            short = sum(ratio < 1 for ratio in ratios)
            print(f"| {name} | {kind} | {len(some)} | {short} | {ratios[0]:.2f} | {ratios[len(ratios) // 2]:.2f} |")
