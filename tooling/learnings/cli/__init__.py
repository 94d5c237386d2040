"""The `learnings` command: one module per subcommand, imported on demand."""
