"""A fast encoder and decoder for one simple form of deflate."""
