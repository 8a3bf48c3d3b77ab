"""What compiled code stands on: the compile policy, bit and vector primitives, and the arena."""
