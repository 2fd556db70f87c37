"""Audits: a few labels on new runs, which renew trust or end it."""
