"""Admissions: tables and rules in, through the engine, a result and its reasons out."""
