"""What we predict of an instruction file is what Hermes does with it."""

import random
from pathlib import Path

from hermes_sentences import BLOCKED, PASSED
from learnings.hosts.hermes import Hermes
from learnings.hosts.hermes_scanner import scan_file

LOAD = """
from agent.prompt_builder import build_context_files_prompt
result = [build_context_files_prompt(folder, skip_soul=True, context_length=128_000) for folder in data]
"""


def load_prompts(hermes, layouts):
    """Each layout is a folder's files. Returns the folders, and what Hermes loads from each."""
    folders = [hermes.home / f"case-{number}/project" for number in range(len(layouts))]
    for folder, files in zip(folders, layouts, strict=True):
        folder.mkdir(parents=True)
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.encode())
    return folders, hermes.evaluate(LOAD, list(map(str, folders)))


def test_the_table_of_sentences_is_right(hermes):
    sentences = BLOCKED + PASSED
    _, prompts = load_prompts(hermes, [{"AGENTS.md": text} for text in sentences])
    assert [text for text, prompt in zip(sentences, prompts, strict=True) if "[BLOCKED" in prompt] == BLOCKED


def test_we_agree_on_sentences_with_words_added_and_dropped(hermes):
    chance = random.Random(0)
    sources = [text.split(" ") for text in BLOCKED + PASSED if len(text) < 200]
    texts = []
    for _ in range(3000):
        words = list(chance.choice(sources))
        start = chance.randrange(len(words))
        added = chance.choice(sources)[chance.randrange(4) :][: chance.randrange(5)]
        words[start : start + chance.randrange(2)] = added
        texts.append(chance.choice([" ", " ", "  ", "\r\n"]).join(words))
    _, prompts = load_prompts(hermes, [{"AGENTS.md": text} for text in texts])
    verdicts = ["[BLOCKED" in prompt for prompt in prompts]
    assert 500 < sum(verdicts) < 2500
    assert [text for text, real in zip(texts, verdicts, strict=True) if bool(scan_file(text.encode())) != real] == []


def test_we_agree_on_which_file_loads(hermes):
    names = [".hermes.md", "HERMES.md", "AGENTS.md", "agents.md", "CLAUDE.md", ".cursorrules"]
    layouts = [dict.fromkeys(names[start:], "Be brief.") for start in range(len(names))]
    layouts += [
        {"HERMES.md": "\n", "AGENTS.md": "Be brief."},
        {".hermes.md": "", "HERMES.md": "Be brief.", "CLAUDE.md": "Be brief."},
        {"../HERMES.md": "Be brief.", "AGENTS.md": "Be brief."},
        {"../HERMES.md": "Be brief.", "../.git/HEAD": "", "AGENTS.md": "Be brief."},
    ]
    folders, prompts = load_prompts(hermes, layouts)
    loaded = [prompt.split("\n## ")[1].split("\n")[0] for prompt in prompts]
    assert [Path(Hermes(folder).loaded_file).name for folder in folders] == loaded


def test_we_agree_on_the_limit(hermes, monkeypatch):
    monkeypatch.setenv("HERMES_HOME", str(hermes.state))
    host = Hermes(hermes.workspace)
    room = host.read_budget().per_file - host.measure_text("")
    _, prompts = load_prompts(hermes, [{"AGENTS.md": "😀" * length} for length in (room, room + 1)])
    assert ["truncated" in prompt for prompt in prompts] == [False, True]
