"""Find what a host's template put into a boot file for someone to fill in, and nobody did."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from learnings.hosts.registry import TEMPLATES
from learnings.promote.instructions import strip_markup
from learnings.promote.standing_rules import StandingRule


def find_placeholders(blocks: Sequence[StandingRule]) -> list[StandingRule]:
    """Of all the blocks of one file, in order. A request to fill the file in counts only while a blank is left."""
    blanks = {
        block
        for block, following in zip_longest(blocks, blocks[1:])
        if re.fullmatch(TEMPLATES.blank, block.text) and not (following and following.lead_in == block.text)
    }
    blanks |= {
        block
        for block in blocks
        if block.heading.lower() == TEMPLATES.samples_heading
        and re.fullmatch(TEMPLATES.sample, strip_markup(block.text))
    }
    return [block for block in blocks if block in blanks or (blanks and is_template_prompt(block))]


def is_template_prompt(rule: StandingRule) -> bool:
    """Whether it asks for the file to be filled in. Once that is done it is no placeholder, and no rule either."""
    return bool(re.match(TEMPLATES.request_to_fill, strip_markup(rule.text)))
