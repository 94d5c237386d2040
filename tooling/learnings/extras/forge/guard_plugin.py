"""The guards' plugin has two authors: the forge adds to it, and `guard install` replaces its own code."""

from collections.abc import Iterator

from learnings.extras.forge.backups import Slot
from learnings.extras.guard.additions import Contents, carry_additions, find_edits, read_contents
from learnings.extras.guard.installing import PLUGIN
from learnings.promote.drafts import Files, as_text


def _read_last_build(slot: Slot) -> Contents:
    return read_contents(PLUGIN.built) if (slot.kind, slot.name) == ("plugin", PLUGIN.name) else {}


def _encode_files(files: Files) -> Contents:
    return {name: text.encode() for name, text in files.items()}


def update_guard_code(slot: Slot, files: Files) -> Files:
    """A kept version of the guards' plugin with today's code, so that `revert` never brings older guards back."""
    build = _read_last_build(slot)
    if not (files and build):
        return files
    return {name: as_text(data) for name, data in carry_additions(_encode_files(files), build).items()}


def warn_of_guard_edits(slot: Slot, files: Files) -> Iterator[str]:
    build = _read_last_build(slot)
    if build and (edited := list(find_edits(_encode_files(files), build))):
        remedy = "`learnings guard install openclaw` puts those back, and keeps only what is added."
        yield f"It changes the guards' own files, or has older ones ({', '.join(edited)}). {remedy}"
