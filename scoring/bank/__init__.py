"""Running many items at once."""
