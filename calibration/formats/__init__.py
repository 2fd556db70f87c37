"""Reads files into ratings, and writes rows to files. It knows nothing of a project."""
