"""The review as data, and its views."""
