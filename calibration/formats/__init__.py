"""Reads and writes the ratings file."""
