"""Earns, records and keeps a judge's trust, in rounds. docs/method.md gives the rule.

`records` and `ledger` store rounds. `first_labels` and `learning` say which labels can vouch for which judge, `trials`
and `rounds` add them to a round and look at it, and `status` turns that into the one status that every view shows.
"""
