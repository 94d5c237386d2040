"""Guards: optional checks on what an agent does, as a Claude Code hook and as an OpenClaw plugin."""
