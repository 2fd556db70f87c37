"""Types, identity and configuration."""
