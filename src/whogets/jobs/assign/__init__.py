"""Electives and projects: the best allocation for everybody."""
