"""What every feature shares: records, content hashes, criteria, settings, and text for people."""
