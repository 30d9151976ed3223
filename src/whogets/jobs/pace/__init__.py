"""The reading-pace job: who will finish the book."""
