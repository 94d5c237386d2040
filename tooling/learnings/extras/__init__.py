"""The optional parts, a folder each. The core imports only `registry` and `part`."""
