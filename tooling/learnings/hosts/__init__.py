"""What OpenClaw loads, and where."""
