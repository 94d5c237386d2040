"""Workspaces, the scanner and the entry model."""
