"""One module per rule. Its docstring is what `lint --explain` prints."""
