"""The offline judge of faithfulness."""
