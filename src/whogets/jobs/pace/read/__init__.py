"""The options, the form and the roster, checked and cleaned."""
