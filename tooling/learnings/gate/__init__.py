"""What keeps an agent from changing its own instructions: the check of its shell, and the one writer of files."""
