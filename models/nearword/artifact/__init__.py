"""The stored model: plain arrays, mapped into memory, and the classes that read them."""
