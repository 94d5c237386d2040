"""The agent's commands over the Model Context Protocol."""
