"""Error analysis: why answers fail, why a judge errs, and what to fix first. `miyar causes` shows it."""
