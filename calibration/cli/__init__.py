"""The command line: parses, calls `Project`, and prints."""
