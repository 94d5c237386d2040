"""Learn from transcripts: failures that nobody logged, and workflows that become skills."""
