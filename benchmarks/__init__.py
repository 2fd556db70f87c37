"""Seeded measurements of miyar's own statistics. docs/benchmarks.md has the results."""
