"""Real processes, killed at random while they write."""
