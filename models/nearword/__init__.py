"""Static word embeddings."""
