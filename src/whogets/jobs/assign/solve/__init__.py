"""Find the best assignment, from arrays alone."""
