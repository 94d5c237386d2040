"""Tell a maintainer who has several hosts which one is being set up, and how to choose another."""

import os
from collections.abc import Iterator

from learnings.base.errors import LearningsError
from learnings.base.screen import quote_word
from learnings.base.skill import SKILL_NAME
from learnings.hosts.host import Host
from learnings.hosts.registry import list_installed_hosts


def describe_other_hosts(host: Host) -> Iterator[str]:
    if os.path.isdir(host.skill_folders[0] / SKILL_NAME):  # it was said at the first setup
        return
    for other in list_installed_hosts():
        if isinstance(host, other):
            continue
        try:
            root = other.find_default_workspace()
        except LearningsError:  # its broken configuration must not stop this setup
            continue
        flags = f"-w {quote_word(str(root))} --skills-dir {quote_word(str(other(root).skill_folders[0]))}"
        yield f"This setup is for {host.name}. For {other.name}, which is installed too: learnings init {flags}"
