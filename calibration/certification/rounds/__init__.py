"""Rounds: tests of a judge on labels that it could not have been fitted to."""
