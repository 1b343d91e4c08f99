"""From vectors to a stored model."""
