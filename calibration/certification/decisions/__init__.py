"""Decisions: outcomes that are recorded in the database, and in a file for git."""
