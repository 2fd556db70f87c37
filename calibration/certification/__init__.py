"""Decides whether a judge is trusted. docs/reference/method.md gives the rule.

`rounds/` earns trust, `decisions/` records it, `audits/` keeps it, and `status.py` joins them into the one status that
every command and page shows.
"""
