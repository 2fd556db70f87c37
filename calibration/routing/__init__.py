"""`miyar route`: a judge settles the answers on which it is sure, and people get the rest.

docs/reference/method.md has the rule. `thresholds` is the arithmetic, `earning` turns labels into a split, `states`
says whether one still holds, and `audits` renews or ends it.
"""
