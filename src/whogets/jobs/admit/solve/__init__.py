"""Who gets which seat, from arrays alone. Start with `deferred_acceptance.py`."""
