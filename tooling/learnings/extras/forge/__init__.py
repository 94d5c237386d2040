"""Drafts of skills, hooks and plugins: written by the agent, tried by us, approved by the maintainer."""
