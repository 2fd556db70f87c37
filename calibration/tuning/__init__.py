"""`miyar tune`: rewrites a chat judge's prompt from the development labels, or tries one that a person edited."""
