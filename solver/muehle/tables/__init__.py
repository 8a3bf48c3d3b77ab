"""Sectors, the folder, the catalogue, and safe reading and writing of HDF5. Each kind of table has a folder below."""
