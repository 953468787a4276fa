"""A bank of items and their responses, as sheets."""
