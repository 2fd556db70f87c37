"""The demo: its model-written text, the seeded script that makes it, and the ratings file that results."""
