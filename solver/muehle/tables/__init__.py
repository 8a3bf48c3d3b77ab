"""Sectors, their indexing, the encoding of values, and the HDF5 files that hold them."""
