"""A fact or runbook in memory/knowledge/ lacks a part, or has a value that cannot be read.

A fact needs a known `type` and a `source`. A runbook needs triggers, steps and a rollback. Dates are YYYY-MM-DD: a fact
whose expiry cannot be read never expires.
"""

SEVERITY = "warning"
