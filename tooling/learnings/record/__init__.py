"""Everything that changes a log."""
