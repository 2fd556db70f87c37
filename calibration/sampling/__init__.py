"""Draws the review queue."""
