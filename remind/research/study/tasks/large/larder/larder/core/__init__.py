"""Records, storage and formatting."""
