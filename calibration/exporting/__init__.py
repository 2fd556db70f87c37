"""`miyar export` and `golden`: writes ratings, sheets to label, and the golden set."""
