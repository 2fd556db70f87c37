"""`miyar import` and `withdraw`: matches files' rows to items, checks them, and stores them as one batch."""
