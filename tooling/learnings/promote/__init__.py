"""Proposals, the approval gate, and what became of applied rules."""
