"""What is wrong with the logs."""
