"""Chat: an OpenClaw plugin with which the owner decides proposals from a phone."""
