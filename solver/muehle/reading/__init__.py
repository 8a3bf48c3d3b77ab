"""Reading values from tables: the compiled core, its cache and its readers. docs/reading.md explains the design."""
