"""Questions that a stored model answers."""
