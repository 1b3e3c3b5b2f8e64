"""Settings: their types, their sources, validation and saving."""
