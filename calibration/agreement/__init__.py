"""Measures how well a judge agrees with people in each language, allowing for how labels were sampled."""
