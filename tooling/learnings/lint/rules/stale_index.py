"""memory/knowledge/INDEX.md is not what the approved facts and runbooks give: one expired, or a file was edited.

`learnings fact index` and `learnings upkeep` write it anew. Lines that were added to it by hand are then dropped.
"""

SEVERITY = "warning"
