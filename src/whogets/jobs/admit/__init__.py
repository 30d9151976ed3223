"""Admissions: tables and rules in, a checked result and its reasons out."""
