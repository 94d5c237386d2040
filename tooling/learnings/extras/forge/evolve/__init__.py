"""Search for a better wording of a skill or a prompt, by running the maintainer's cases."""
