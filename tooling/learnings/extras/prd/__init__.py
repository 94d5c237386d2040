"""Staged, checked runs of PRDs and playbooks."""
