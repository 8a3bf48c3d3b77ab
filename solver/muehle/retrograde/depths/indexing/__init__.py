"""How kernels find their way in a table. All stages share it."""
