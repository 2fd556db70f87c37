"""`miyar panel`: a judge that is made of stored judges, and kept as plain numbers."""
