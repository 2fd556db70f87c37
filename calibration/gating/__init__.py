"""`miyar gate`: whether a run may ship. docs/reference/gate.md gives the rule.

`answers` loads what is known of each answer, `rates` bounds the run's true pass rate, `faults` and `rows` rule on
it, and `needs` and `queueing` ask for the labels that would settle the rest.
"""
