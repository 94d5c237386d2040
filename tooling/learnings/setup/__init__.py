"""Install into a workspace, and check that the agent really learns."""
