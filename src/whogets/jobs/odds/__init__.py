"""Chances: one prepared admission, solved for many trial draws of its lottery."""
