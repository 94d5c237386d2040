"""Errors, settings, text, secrets, and reading and writing files."""
