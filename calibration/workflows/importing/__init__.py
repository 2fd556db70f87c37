"""Turns files into one batch of facts, and stores it."""
