"""Seeded logs for the benchmarks: about 1 kB an entry, a third in Chinese, with a vocabulary that keeps growing."""

import random
from datetime import UTC, datetime, timedelta

FILES = {"LRN": "LEARNINGS.md", "ERR": "ERRORS.md", "FEAT": "FEATURE_REQUESTS.md"}
SMALL_WORDS = ("the", "a", "of", "to", "and", "in", "was", "for", "with", "on", "when", "it", "is", "after")
SYLLABLES = [consonant + vowel for consonant in "bcdfgklmnprstvz" for vowel in ("a", "e", "i", "o", "u", "en", "ar")]
ENDINGS = ("", "", "", "s", "ed", "ing", "tion", "er")
START = datetime(2026, 1, 1, tzinfo=UTC)


class Prose:
    """Words follow Zipf's law, so a longer log keeps meeting new ones."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def rank(self):
        return min(int(40 * self.random.paretovariate(0.62)) - 39, 10**7)

    def english(self, length):
        words = []
        for _ in range(length):
            rank, word = self.rank() + len(SYLLABLES), ""
            ending = ENDINGS[rank % len(ENDINGS)]
            while rank:
                rank, digit = divmod(rank, len(SYLLABLES))
                word += SYLLABLES[digit]
            words.append(self.random.choice(SMALL_WORDS) if self.random.random() < 0.35 else word + ending)
        return " ".join(words).capitalize() + "."

    def chinese(self, length):
        words = []
        for _ in range(length):
            rank = self.rank()
            word = chr(0x4E00 + rank * 7919 % 2999) + chr(0x4E00 + rank * 104729 % 3001)
            words.append(f" {self.english(1)[:-1].lower()} " if self.random.random() < 0.08 else word)
            words.append("，" * (self.random.random() < 0.15))
        return "".join(words).strip(" ，") + "。"


def entry(prefix, number, when, summary, details, fix, error, status, task):
    fenced = f"### Error\n\n```text\n{error}\n```\n\n" if error else ""
    return (
        f"## [{prefix}-{when:%Y%m%d}-{number:04X}] note_{number}\n\n"
        f"**Logged**: {when:%Y-%m-%dT%H:%M:%SZ}\n**Priority**: medium\n**Status**: {status}\n**Area**: ops\n\n"
        f"### Summary\n\n{summary}\n\n{fenced}### Details\n\n{details}\n\n### Suggested Action\n\n{fix}\n\n"
        f"### Metadata\n\n- Source: conversation\n- Recurrence-Count: 1\n- Seen: {when:%Y-%m-%d} | {task}\n\n---\n\n"
    )


def write_logs(root, count, seed=1, looping=False):
    """With `looping`, one script has logged one failure over and over. Otherwise a tenth of the entries recur."""
    prose = Prose(seed)
    chance, texts, told = prose.random, {name: [f"# {name[:-3].title()}\n\n"] for name in FILES.values()}, []
    for number in range(count):
        prefix = "ERR" if looping else chance.choices(list(FILES), (45, 45, 10))[0]
        write = prose.chinese if chance.random() < 0.35 else prose.english
        summary, details, fix = write(14), write(62), write(20)
        error = f"{prose.english(7)[:-1]}: exit {chance.randrange(128)}" * (prefix == "ERR")
        if told and looping:
            summary, details, fix, error = (f"{text} Run {number}, {chance.getrandbits(32):08x}." for text in told[0])
        elif told and chance.random() < 0.1:
            earlier = chance.choice(told)
            summary, details = f"{earlier[0]} {write(3)}", earlier[1][:200] + write(35)
        told.append((summary, details, fix, error))
        when = START + timedelta(days=180 * number / count)
        status, task = chance.choice(("pending", "pending", "resolved")), f"job-{chance.randrange(40)}"
        texts[FILES[prefix]].append(entry(prefix, number, when, summary, details, fix, error, status, task))
    folder = root / "memory/learnings"
    folder.mkdir(parents=True)
    for name, parts in texts.items():
        (folder / name).write_text("".join(parts).rstrip() + "\n", encoding="utf-8")
    return root
