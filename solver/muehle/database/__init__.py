"""`Database`, the one door to a variant's values, and the answers and samples that it gives."""
