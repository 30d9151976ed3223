"""What an admission stores, and all that is said of it."""
