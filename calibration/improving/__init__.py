"""`miyar errors`, `improve` and `set`: what a judge gets wrong, the ways to a usable one, and changing a setting."""
