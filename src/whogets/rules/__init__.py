"""The rules file, as frozen and validated types."""
