"""One cause behind three symptoms, among unrelated entries."""

from support import entry

FROM_MEMORY = {
    "LRN-20260304-AAA": (
        "I told a visitor that we open at nine, but it has been ten since January.",
        "Look up the opening hours instead of answering from memory.",
    ),
    "LRN-20260312-BBB": (
        "A cafe was quoted last year's price for jasmine pearls.",
        "Never quote from memory: look up the current price list.",
    ),
    "LRN-20260317-CCC": (
        "My reply gave 14 days for returns, though the policy allows 30.",
        "Look up the current fact before answering, and never trust memory.",
    ),
}
NAMES = list(FROM_MEMORY)
UNRELATED = ["The printer jammed.", "Parcels to Norway need a customs form.", "The bank exports CSV."]


def write_theme(space, **options):
    lessons = [
        entry(name, summary, "Source: user_feedback", body=f"### Suggested Action\n{fix}\n", **options)
        for name, (summary, fix) in FROM_MEMORY.items()
    ]
    others = [entry(f"LRN-2026031{n}-ZZZ", summary, status="resolved") for n, summary in enumerate(UNRELATED)]
    space.write("LEARNINGS.md", *lessons, *others)
