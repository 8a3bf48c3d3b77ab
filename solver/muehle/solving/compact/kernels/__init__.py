"""The compiled set operations. `layout` says how a set lies in memory, and the others build on it."""
