"""Stage 4: counting, digesting and compressing."""
