"""Agreement and trust: frames in, results out."""
