"""Reading documents from users' files."""
