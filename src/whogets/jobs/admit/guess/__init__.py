"""What `init` guesses about an office's tables, and checks against their cells."""
