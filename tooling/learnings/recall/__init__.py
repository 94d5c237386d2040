"""Tokens, the index, search, patterns and counting."""
