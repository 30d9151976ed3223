"""Deferred acceptance, minimums, transfers and leftover seats. It knows only arrays."""
