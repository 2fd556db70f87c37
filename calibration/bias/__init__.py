"""The bias checks. Position and family affect trust. Those in `advisory/` are only reported."""
