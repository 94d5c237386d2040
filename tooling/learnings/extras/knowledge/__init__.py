"""Facts and runbooks: searchable at once, and in the index once the maintainer approves them."""
