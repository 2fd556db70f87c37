"""Draws the stratified random sample that reviewers label."""
