"""An office's kept work: its files, rules, rounds and log."""
