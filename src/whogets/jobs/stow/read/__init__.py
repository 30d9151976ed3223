"""The options and the two tables, checked and cleaned."""
