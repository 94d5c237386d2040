"""Who wrote an entry, by its Source field. `ignore.sources` mutes entries by these names."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from learnings.logs.entry import Entry


def read_sources(entry: Entry) -> list[str]:
    return _split_sources(entry.value("source") or "")


def names_a_source(names: Iterable[str], field: str) -> bool:
    """Whether any of the names, which may hold `*`, fits one source in the field or all of its text."""
    sources = [*_split_sources(field), field.casefold()]
    return any(fnmatchcase(source, name.strip().casefold()) for name in names for source in sources if source)


def _split_sources(field: str) -> list[str]:
    """In lower case and without remarks: "cron_audit (hourly), error" names two."""
    bare = re.sub(r"[(（].*?[)）]", "", field).casefold()
    return [name.strip(" `*") for name in re.split("[,;，、]", bare) if name.strip(" `*")]
