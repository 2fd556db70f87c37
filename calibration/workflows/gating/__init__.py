"""Holds a run to the decisions and the bounds."""
