"""`miyar compare`: two judges on the same labels, or two runs on the same cases."""
