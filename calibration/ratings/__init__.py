"""Reduces stored ratings to those that count: one label and one verdict for each item."""
