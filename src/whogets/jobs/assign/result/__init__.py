"""What an assignment stores, says and shows."""
