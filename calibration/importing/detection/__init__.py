"""Finds the language of an item whose file does not state it."""
